#include "measure/check/find_system.h"

#include "measure/check/diagnosis.h"
#include "measure/check/stated.h"
#include "measure/import/run_files.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "measure/topology/nearest_preset.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MAX_PEAKS = 100, /* more curves are subsampled evenly */
    MAX_JUDGED = 6   /* of the builds that fit best */
};

/* A build's score is the mean of |log(measured / expected)| at the curves' peaks. Hardware is
 * often slower than expected and seldom faster, so a peak that beats it counts this many times. */
static const double WEIGHT_OF_BEATING = 2;

/* Added to the score for each way in which a build departs from the usual one. */
static const double DEPARTURE_PENALTY = 0.08;

/* A build explains the peaks if it scores below this. */
static const double MAX_EXPLAINING_SCORE = 0.45;

/* A cloud's own kind of network is assumed only if it scores below this. */
static const double MAX_CLOUD_SCORE = 0.25;

typedef struct scored_build {
    build what;
    double score;
} scored_build;

typedef struct build_search {
    const report *files;
    build_source source;
    sample_span timings; /* a copy, which expects what was set */
    sample_span peaks;
    scored_build *fitting;
    size_t fitting_count;
} build_search;

/* NaN if the timings cannot be of this system. */
static double score_on(const model_system *system, sample_span peaks)
{
    sample_list copy = samples_copy(peaks);
    sample_set usable;
    double sum = sample_set_try(&usable, system, &copy) ? 0 : NAN;
    model_system *hardware_only =
        !isnan(sum) && usable.links.count > 0 ? system_without_software(system) : NULL;
    for (size_t i = 0; !isnan(sum) && i < copy.count; i++) {
        const sample *peak = &copy.items[i];
        double residual = sample_residual(sample_is_link(peak) ? hardware_only : system, peak);
        sum += (residual < 0 ? -WEIGHT_OF_BEATING * residual : residual) / (double)copy.count;
    }
    model_system_close(hardware_only);
    sample_list_clear(&copy);
    return sum;
}

static void score_build(const build *what, const model_system *system, void *context)
{
    build_search *self = context;
    double score = score_on(system, self->peaks);
    if (isnan(score) || (what->is_cloud && score > MAX_CLOUD_SCORE))
        return;
    self->fitting = grow(self->fitting, self->fitting_count, sizeof *self->fitting);
    self->fitting[self->fitting_count++] =
        (scored_build){*what, score + DEPARTURE_PENALTY * what->departures};
}

static int by_score(const void *first, const void *second)
{
    const scored_build *left = first;
    const scored_build *right = second;
    return left->score != right->score ? (left->score > right->score ? 1 : -1)
                                       : strcmp(left->what.settings, right->what.settings);
}

static bool is_degraded_on(const build_search *self, const build *what)
{
    model_system *system = build_open(what, self->source.overrides, NULL);
    sample_list copy = samples_copy(self->timings);
    sample_set usable;
    bool is_degraded = true;
    if (sample_set_try(&usable, system, &copy)) {
        diagnosis result = diagnose(system, usable, false);
        is_degraded = result.judged.health == HEALTH_DEGRADED;
        diagnosis_free(&result);
    }
    sample_list_clear(&copy);
    model_system_close(system);
    return is_degraded;
}

static bool has_stated_cause(const build_search *self, const model_system *usual, bool knows_nics)
{
    sample_list copy = samples_copy(self->peaks);
    sample_set usable = {0};
    sample_set_try(&usable, usual, &copy);
    bool has_cause = false;
    for (size_t i = 0; !has_cause && i < usable.collectives.count; i++)
        has_cause = stated_cause(
            &(suspect){usual, self->files->node, knows_nics, &usable.collectives.items[i], false},
            &(cause){0});
    sample_list_clear(&copy);
    return has_cause;
}

/* The best build on which the timings are normal. If there is none, the fault is measured against
 * the build that explains the peaks or, failing that too, against the usual one. */
static build best_build(build_search *self, const build *usual, bool may_be_usual)
{
    if (self->fitting_count == 0)
        return *usual;
    qsort(self->fitting, self->fitting_count, sizeof *self->fitting, by_score);
    const scored_build *best = self->fitting;
    for (size_t i = 0; i < MIN(self->fitting_count, MAX_JUDGED); i++)
        if (best[i].score < best->score + MAX_EXPLAINING_SCORE &&
            !is_degraded_on(self, &best[i].what))
            return best[i].what;
    for (size_t i = 0; i < self->fitting_count && best[i].score < MAX_EXPLAINING_SCORE; i++)
        if (best[i].what.preset == usual->preset)
            return best[i].what;
    return may_be_usual ? *usual : best->what;
}

static void find_peaks(build_search *self)
{
    samples_sort_by_curve(self->timings);
    sample_span *peaks = &self->peaks;
    peaks->items = allocate(self->timings.count + 1, sizeof(sample));
    for (size_t first = 0; first < self->timings.count;) {
        sample_span curve = curve_at(self->timings, first, true);
        peaks->items[peaks->count++] = *curve_peak(curve);
        first += curve.count;
    }
    samples_thin(peaks, MAX_PEAKS);
}

static const gpu_family *find_family(const cluster_facts *shown)
{
    if (shown->gpu)
        return family_of_gpu(shown->gpu) ? family_of_gpu(shown->gpu) : &other_cards;
    if (shown->times_only_ports)
        return &any_port;
    if (shown->node.gpus->count < 2)
        return &any_gpu;
    name_list ties = {0};
    const gpu_family *family = family_of_preset(nearest_preset(&shown->node, &ties));
    name_list_clear(&ties);
    return family ? family : &any_gpu;
}

/* Timings that are too fast for what the files show win over it: first the network is let go, and
 * then the GPU. */
static bool choose(build_search *self, const gpu_family *family, found_system *result,
                   model_error *error)
{
    cluster_facts *shown = &self->source.shown;
    result->usual = usual_build(&self->source, family);
    model_system *usual = build_open(&result->usual, self->source.overrides, error);
    if (!usual)
        return false;
    expect_what_was_set(usual, self->timings, NULL);
    find_peaks(self);
    bool usual_fits = !isnan(score_on(usual, self->peaks));
    bool has_cause = usual_fits && has_stated_cause(self, usual, result->knows_nics);
    model_system_close(usual);
    if (!has_cause)
        builds_visit(&self->source, family, result->usual.preset);
    if (!has_cause && self->fitting_count == 0) {
        shown->nics = 0;
        shown->nic_bits_per_s = 0;
        shown->kind = PORT_KIND_UNKNOWN;
        builds_visit(&self->source, family, result->usual.preset);
    }
    if (!usual_fits && self->fitting_count == 0 &&
        !(shown->gpu && accelerator_of_device(shown->gpu)))
        builds_visit(&self->source, &any_gpu, "");
    result->chosen =
        best_build(self, &result->usual, usual_fits && (result->knows_gpu || shown->spans_nodes));
    return true;
}

/* Adds "4 x 200G" to the label, if any timing crosses the network. Where the files do not show the
 * NICs, twice as many of half the speed would give the same timings. */
static void add_network_label(const build_search *self, build *what, bool names_equals)
{
    model_system *system = build_open(what, self->source.overrides, NULL);
    preset opened = preset_of(system);
    bool crosses = false;
    for (const sample *peak = self->peaks.items; peak < self->peaks.items + self->peaks.count;
         peak++)
        crosses |= peak->timing.layer == LAYER_VERBS ||
                   sample_prediction(system, peak).tier_bytes[opened.tier_count] > 0;
    int ranks = self->source.shown.ranks_per_node;
    double gigabits = port_bits_per_s(&opened) / 1e9;
    model_error label;
    if (ranks == 1 && opened.nics <= opened.per_node)
        error_set(&label, "a NIC of %.0fG", gigabits);
    else
        error_set(&label, "%d x %.0fG", opened.nics, gigabits);
    if (!has_plain_network(&opened))
        error_append(&label, " %s", opened.network_link.name);
    else if (names_equals && ranks == opened.per_node && 2 * opened.nics <= ranks && gigabits > 100)
        error_append(&label, " or %d x %.0fG", 2 * opened.nics, gigabits / 2);
    if (opened.network && crosses)
        build_label(what, label.message);
    model_system_close(system);
}

static void add_assumptions(const cluster_facts *shown, const found_system *result,
                            name_list *assumed)
{
    const build *chosen = &result->chosen;
    if (shown->gpu && !accelerator_of_device(shown->gpu))
        warn_user("the database has no %s; the nearest preset is %s", shown->gpu, chosen->preset);
    if (!shown->gpu && !shown->times_only_ports)
        name_list_add(assumed, "no file names the GPU, so it is guessed from the %s",
                      result->knows_gpu ? "topology" : "timings; name a system to be sure");
    size_t length = strlen(chosen->settings);
    name_list_add(assumed, "the rest is as in %s%s%.*s", chosen->preset, length ? ", with " : "",
                  (int)length - (length > 0), chosen->settings);
}

/* The base that `calibrate run` left beside its timings, the preset that every timing names in
 * measurement CSV, or the one for a library that runs on no GPU. NULL if there is none. */
static const char *system_named_in(sample_list *timings)
{
    const measurement *first = &timings->items->timing;
    bool has_one_file = true;
    bool has_one_system = true;
    for (size_t i = 1; i < timings->count; i++) {
        has_one_file &= timings->items[i].timing.file == first->file;
        has_one_system &= timings->items[i].timing.system == first->system;
    }
    char base[PATH_MAX];
    snprintf(base, sizeof base, "%.*s" BASE_FILE,
             (int)(strlen(first->file) - strlen(MEASUREMENTS_FILE)), first->file);
    if (has_one_file && ends_with(first->file, MEASUREMENTS_FILE) && access(base, F_OK) == 0)
        return name_list_keep(&timings->texts, base);
    for (size_t i = 0; has_one_system && model_stock_name(MODEL_PART_SYSTEM, i); i++)
        if (strcmp(model_stock_name(MODEL_PART_SYSTEM, i), first->system) == 0)
            return first->system;
    return first->layer == LAYER_HCCL  ? "ascend-910b"
           : first->layer == LAYER_MPI ? "cpu-host"
                                       : NULL;
}

bool system_find(report *files, override_list overrides, found_system *result, name_list *found,
                 name_list *assumed, model_error *error)
{
    *result = (found_system){
        .chosen.preset = system_named_in(&files->timings), .knows_gpu = true, .knows_nics = true};
    if (result->chosen.preset) {
        name_list_add(assumed, "the timings are of %s", result->chosen.preset);
        return true;
    }
    build_search self = {
        files, .source = {.overrides = overrides, .visit = score_build, .context = &self}};
    const cluster_facts *shown = &self.source.shown;
    if (!cluster_facts_find(&self.source.shown, files, error))
        return false;
    const gpu_family *family = find_family(shown);
    result->knows_gpu = family != &any_gpu;
    result->knows_nics = shown->knows_all_nics || overrides_have(overrides, ".nics");
    bool knows_count = result->knows_nics || shown->nics > 0;
    bool knows_rate = shown->nic_bits_per_s > 0 || overrides_have(overrides, ".link") ||
                      overrides_have(overrides, ".rate");
    for (size_t i = 0; i < files->timings.count; i++) {
        files->timings.items[i].has_guessed_system = true;
        files->timings.items[i].has_guessed_network = !knows_rate || !knows_count;
    }
    sample_list copy = samples_copy((sample_span){files->timings.items, files->timings.count});
    self.timings = (sample_span){copy.items, copy.count};
    bool ok = choose(&self, family, result, error);
    if (ok) {
        if (result->chosen.label[0])
            build_label(&result->usual, "the usual node");
        add_network_label(&self, &result->chosen, !knows_rate && !knows_count);
        add_network_label(&self, &result->usual, false);
        cluster_facts_describe(shown, found);
        add_assumptions(shown, result, assumed);
    }
    sample_list_clear(&copy);
    free(self.peaks.items);
    free(self.fitting);
    return ok;
}
