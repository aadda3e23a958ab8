#include "measure/check/find_system.h"

#include "measure/check/diagnosis.h"
#include "measure/import/run_files.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/text/line_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum {
    MAX_PEAKS = 100, /* more curves are subsampled evenly */
    MAX_JUDGED = 6   /* of the builds that fit best */
};

/* A build explains the peaks if it scores below this. */
static const double MAX_EXPLAINING_SCORE = 0.45;

/* ---- What the files show ------------------------------------------------------------------ */

/* Runs whose GPUs have different presets cannot be judged together. */
static bool find_gpu(cluster_facts *shown, const report *files, model_error *error)
{
    const run_clues *first = NULL;
    for (size_t i = 0; i < files->timings.count; i++) {
        const run_clues *run = files->timings.items[i].clues;
        const char *gpu = run->of[SHOWN_GPU].value;
        if (!gpu || gpu == shown->gpu)
            continue;
        if (first && family_of_gpu(gpu) != family_of_gpu(shown->gpu))
            return error_set(error, "%s ran on %s, but %s on %s; check them one at a time",
                             first->file, shown->gpu, run->file, gpu);
        first = run;
        shown->gpu = gpu;
    }
    return true;
}

/* A node's ports come from its topology. Failing that, the run with most NICs shows them. */
static void find_network(cluster_facts *shown, const report *files)
{
    const network_profile *ports = &shown->node.network;
    shown->nics = ports->nics;
    shown->knows_all_nics = ports->nics > 0;
    shown->kind = ports->port.kind;
    shown->nic_bits_per_s =
        ports->port.rate_bits_per_s > 0 ? ports->port.rate_bits_per_s : files->nic_bits_per_s;
    for (size_t i = 0; i < files->run_count; i++) {
        const run_clues *run = files->runs[i];
        if (!shown->knows_all_nics && run->has_timings)
            shown->nics = MAX(shown->nics, run->nics);
        if (run->of[SHOWN_SLOW_PORT].value) /* it should be one of them */
            while (!powerof2(shown->nics))
                shown->nics++;
        if (run->nic_kind)
            shown->kind = run->nic_kind;
    }
}

bool cluster_facts_find(cluster_facts *shown, const report *files, model_error *error)
{
    *shown = (cluster_facts){.node = node_profile_of(&files->node), .times_only_ports = true};
    for (size_t i = 0; i < files->timings.count; i++) {
        const measurement *timing = &files->timings.items[i].timing;
        int nodes = timing->query.nodes;
        if (nodes > 0)
            shown->ranks_per_node = MAX(shown->ranks_per_node, howmany(timing->query.ranks, nodes));
        shown->spans_nodes |= nodes != 1;
        shown->times_only_ports &= timing->layer == LAYER_VERBS;
    }
    find_network(shown, files);
    return find_gpu(shown, files, error);
}

static void describe_facts(const cluster_facts *shown, name_list *found)
{
    if (shown->gpu)
        name_list_add(found, "the GPU is %s", shown->gpu);
    short_text gpus = count_text(shown->node.gpus->count, "GPU");
    if (shown->node.pair_links > 0)
        name_list_add(found, "a node has %s, with up to %s between a pair", gpus.text,
                      count_text(shown->node.pair_links, "direct link").text);
    else if (shown->node.gpus->count > 0)
        name_list_add(found, "a node has %s%s", gpus.text,
                      shown->node.wiring == WIRING_PCIE ? ", with only PCIe" : "");
    if (shown->spans_nodes && shown->nics > 0)
        name_list_add(found, "a node %s %s", shown->knows_all_nics ? "has" : "uses",
                      count_text(shown->nics, "NIC").text);
    if (shown->spans_nodes && shown->nic_bits_per_s > 0)
        name_list_add(found, "a NIC runs at %.0f Gb/s", shown->nic_bits_per_s / 1e9);
}

/* ---- Choosing a build --------------------------------------------------------------------- */

static int by_score(const void *first, const void *second)
{
    const build *left = first;
    const build *right = second;
    int order = (left->score > right->score) - (left->score < right->score);
    return order != 0 ? order : strcmp(left->settings, right->settings);
}

static bool is_normal_on(const build *what, override_list overrides, sample_span timings)
{
    model_system *system = build_open(what, overrides, NULL);
    sample_set usable = sample_set_try(system, timings);
    verdict result = diagnose(system, usable, false);
    bool is_normal = usable.all.count > 0 && result.health != HEALTH_DEGRADED;
    verdict_free(&result);
    free(usable.all.items);
    model_system_close(system);
    return is_normal;
}

/* The best build on which the timings are normal. If there is none, the fault is measured against
 * the build that explains the peaks or, failing that too, against the usual one. */
static build best_build(build_search *self, sample_span timings, const build *usual,
                        bool may_be_usual)
{
    if (self->fitting_count == 0)
        return *usual;
    qsort(self->fitting, self->fitting_count, sizeof *self->fitting, by_score);
    const build *best = self->fitting;
    for (size_t i = 0; i < MIN(self->fitting_count, MAX_JUDGED); i++)
        if (best[i].score < best->score + MAX_EXPLAINING_SCORE &&
            is_normal_on(&best[i], self->overrides, timings))
            return best[i];
    for (size_t i = 0; i < self->fitting_count && best[i].score < MAX_EXPLAINING_SCORE; i++)
        if (best[i].preset == usual->preset)
            return best[i];
    return may_be_usual ? *usual : *best;
}

/* Makes the timings expect what was set. The caller frees the `items` of their peaks. */
static sample_span find_peaks(const model_system *usual, sample_span timings)
{
    name_list notes = {0};
    expect_what_was_set(usual, timings, &notes);
    name_list_clear(&notes);
    samples_sort_by_curve(timings);
    sample_span peaks = {allocate(timings.count + 1, sizeof(sample)), 0};
    for (sample_span curve = {0}; next_sweep(timings, &curve);)
        peaks.items[peaks.count++] = *curve_peak(curve);
    samples_thin(&peaks, MAX_PEAKS);
    return peaks;
}

static const gpu_family *find_family(const cluster_facts *shown)
{
    if (shown->gpu)
        return family_of_gpu(shown->gpu) ? family_of_gpu(shown->gpu) : &other_cards;
    if (shown->times_only_ports)
        return &any_port;
    if (shown->node.gpus->count < 2)
        return &any_gpu;
    const gpu_family *family = family_of_preset(nearest_preset(&shown->node, NULL));
    return family ? family : &any_gpu;
}

/* Timings that are too fast for what the files show win over it: first the network is let go, and
 * then the GPU. A fault that the files state is measured against the usual build. */
static build choose(build_search *self, const gpu_family *family, sample_span timings,
                    const found_system *result)
{
    cluster_facts *shown = &self->shown;
    const model_system *usual = result->usual_system;
    sample_set usable = sample_set_try(usual, self->peaks);
    bool usual_fits = !isnan(samples_mean_residual(usual, usable.all));
    bool has_fault = false;
    for (size_t i = 0; usual_fits && !has_fault && i < usable.collectives.count; i++)
        has_fault = has_stated_fault(usual, &usable.collectives.items[i]);
    free(usable.all.items);
    if (has_fault)
        return result->usual;
    builds_try(self, family, result->usual.preset);
    if (self->fitting_count == 0) {
        shown->nics = 0;
        shown->nic_bits_per_s = 0;
        shown->kind = PORT_KIND_UNKNOWN;
        builds_try(self, family, result->usual.preset);
    }
    if (!usual_fits && self->fitting_count == 0 &&
        !(shown->gpu && accelerator_of_device(shown->gpu)))
        builds_try(self, &any_gpu, "");
    return best_build(self, timings, &result->usual,
                      usual_fits && (!result->guesses_gpu || shown->spans_nodes));
}

/* Adds "4 x 200G NICs per node" to the label, if any timing crosses the network. `may_be_halves`
 * also names twice as many of half the speed, which would give the same timings. */
static void label_network(const build_search *self, build *what, const model_system *system,
                          bool may_be_halves)
{
    preset node = preset_of(system);
    bool crosses = false;
    for (size_t i = 0; node.network && i < self->peaks.count; i++)
        crosses |= self->peaks.items[i].timing.layer == LAYER_VERBS ||
                   sample_prediction(system, &self->peaks.items[i]).tier_bytes[node.tier_count] > 0;
    if (!crosses)
        return;
    int ranks = self->shown.ranks_per_node;
    double gigabits = node.nic_bits_per_s / 1e9;
    char detail[64] = "";
    if (!node.has_plain_network)
        snprintf(detail, sizeof detail, " %.40s", node.network_link.name);
    else if (may_be_halves && ranks == node.per_node && 2 * node.nics <= ranks && gigabits > 100)
        snprintf(detail, sizeof detail, " or %d x %.0fG", 2 * node.nics, gigabits / 2);
    if (ranks == 1 && node.nics <= node.per_node)
        build_label(what, "a NIC of %.0fG%s", gigabits, detail);
    else
        build_label(what, "%d x %.0fG%s NICs per node", node.nics, gigabits, detail);
}

static void add_assumptions(const cluster_facts *shown, found_system *result)
{
    const build *chosen = &result->chosen;
    if (shown->gpu && !accelerator_of_device(shown->gpu))
        warn_user("the database has no %s; the nearest preset is %s", shown->gpu, chosen->preset);
    if (!shown->gpu && !shown->times_only_ports)
        name_list_add(&result->assumed, "no file names the GPU, so it is guessed from the %s",
                      result->guesses_gpu ? "timings; name a system to be sure" : "topology");
    size_t length = strlen(chosen->settings);
    name_list_add(&result->assumed, "the rest is as in %s%s%.*s", chosen->preset,
                  length ? ", with " : "", (int)length - (length > 0), chosen->settings);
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

/* Returns whether neither the files nor the user give the NICs' count or their rate. */
static bool mark_guesses(sample_list *timings, const cluster_facts *shown, override_list overrides)
{
    bool knows_nics = shown->knows_all_nics || overrides_have(overrides, ".nics");
    bool knows_count = knows_nics || shown->nics > 0;
    bool knows_rate = shown->nic_bits_per_s > 0 || overrides_have(overrides, ".link") ||
                      overrides_have(overrides, ".rate");
    for (size_t i = 0; i < timings->count; i++) {
        timings->items[i].has_guessed_system = true;
        timings->items[i].has_guessed_network = !knows_rate || !knows_count;
        timings->items[i].has_guessed_nics = !knows_nics;
    }
    return !knows_rate && !knows_count;
}

bool system_find(report *files, override_list overrides, found_system *result, model_error *error)
{
    *result = (found_system){.chosen.preset = system_named_in(&files->timings)};
    if (result->chosen.preset) {
        name_list_add(&result->assumed, "the system is %s", result->chosen.preset);
        result->system = build_open(&result->chosen, overrides, error);
        return result->system != NULL;
    }
    build_search self = {.overrides = overrides};
    if (!cluster_facts_find(&self.shown, files, error))
        return false;
    const gpu_family *family = find_family(&self.shown);
    result->guesses_gpu = family == &any_gpu;
    result->usual = usual_build(&self, family);
    result->usual_system = build_open(&result->usual, overrides, error);
    if (!result->usual_system)
        return false;
    bool hides_network = mark_guesses(&files->timings, &self.shown, overrides);
    sample_span timings = samples_copy((sample_span){files->timings.items, files->timings.count});
    self.peaks = find_peaks(result->usual_system, timings);
    result->chosen = choose(&self, family, timings, result);
    result->system = must_have(build_open(&result->chosen, overrides, NULL));
    if (result->chosen.label[0])
        build_label(&result->usual, "the usual node");
    label_network(&self, &result->chosen, result->system, hides_network);
    label_network(&self, &result->usual, result->usual_system, false);
    describe_facts(&self.shown, &result->found);
    add_assumptions(&self.shown, result);
    free(timings.items);
    free(self.peaks.items);
    free(self.fitting);
    return true;
}

void found_system_free(found_system *self)
{
    model_system_close(self->system);
    model_system_close(self->usual_system);
    name_list_clear(&self->found);
    name_list_clear(&self->assumed);
}
