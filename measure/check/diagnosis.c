#include "measure/check/diagnosis.h"

#include "measure/check/patterns.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NAME_BYTES = 128,
    PASS_NAME_BYTES = 1024,
    MAX_SAMPLES = 1000, /* a longer list is subsampled evenly */
    HALVINGS = 4,
    STEPS_PER_OCTAVE = 6, /* of the grid search; an octave is a factor of 2 */
    OCTAVES = 10
};

/* A continuous parameter can fit by luck, so each one multiplies a fault's score by this. */
static const double CONTINUOUS_PENALTY = 1.15;

/* The model is seldom nearer than this to a healthy cluster, so a smaller residual earns little. */
static const double MODEL_RESIDUAL = 0.1;

/* A small loss is likelier than a large one, so a continuous parameter adds this share to a fault's
 * score for each factor of e by which it moves. */
static const double PENALTY_PER_LOG_MOVE = 0.1;

/* A fault is listed if it cuts the residual to below 80% of the healthy system's. If it has no
 * continuous parameter and cuts the residual to below half, it is taken to be present. */
static const double LISTED_RESIDUAL_SHARE = 0.8;
static const double CONVINCING_RESIDUAL_SHARE = 0.5;

/* The network is at least this much slower than an NVLink domain that spans hosts. */
static const double MIN_SLOWDOWN_OF_HOSTS_APART = 1.8;

/* One fault on one tier, while its parameters are being fitted. */
typedef struct hypothesis {
    const fault *what;
    char prefix[NAME_BYTES / 2]; /* the tier's name and a dot, or "" */
    sample_span samples;
    model_parameter starts[MAX_FAULT_PARAMETERS]; /* the parameters before the search */
    char names[MAX_FAULT_PARAMETERS][NAME_BYTES];
    model_override values[MAX_FAULT_PARAMETERS];
    size_t value_count;
} hypothesis;

static double residual_with_values(const hypothesis *self, const model_system *faulty)
{
    model_system *trial = NULL;
    if (model_system_derive(faulty, self->values, self->value_count, &trial, NULL) != MODEL_OK)
        return NAN;
    double residual = samples_mean_residual(trial, self->samples);
    model_system_close(trial);
    return residual;
}

/* The value to try at a step of the search, counted from 0; NaN past the last. */
static double trial_value(value_search search, double start, int step)
{
    double octaves = (double)step / STEPS_PER_OCTAVE;
    switch (search) {
    case SEARCH_LOWER_COUNTS:
        return step + 1 < start ? step + 1 : NAN;
    case SEARCH_HALVINGS:
        return step < HALVINGS ? ldexp(start, -1 - step) : NAN;
    case SEARCH_LOWER:
        return octaves <= OCTAVES ? start * exp2(-octaves) : NAN;
    case SEARCH_HIGHER:
        return octaves <= OCTAVES ? start * exp2(octaves) : NAN;
    }
    return NAN;
}

static int continuous_parameter_count(const fault *what)
{
    int count = 0;
    for (size_t i = 0; i < MAX_FAULT_PARAMETERS; i++)
        count += what->parameters[i].search == SEARCH_LOWER ||
                 what->parameters[i].search == SEARCH_HIGHER;
    return count;
}

/* A grid search that leaves one parameter at its best value, and returns the residual there. */
static double fit_parameter(hypothesis *self, const model_system *faulty, size_t index)
{
    double *value = &self->values[index].value;
    double best_value = *value;
    double best = INFINITY;
    for (int step = 0;; step++) {
        *value = trial_value(self->what->parameters[index].search, self->starts[index].value, step);
        if (isnan(*value))
            break;
        double residual = residual_with_values(self, faulty);
        if (residual < best) {
            best = residual;
            best_value = *value;
        }
    }
    *value = best_value;
    return best;
}

/* The system with the fault's fixed settings; NULL if it cannot have this fault. */
static model_system *with_settings(const hypothesis *self, const model_system *healthy)
{
    char names[MAX_FAULT_SETTINGS][NAME_BYTES];
    model_override settings[MAX_FAULT_SETTINGS];
    size_t count = 0;
    for (; count < MAX_FAULT_SETTINGS && self->what->settings[count].name; count++) {
        snprintf(names[count], NAME_BYTES, "%s%s", self->prefix, self->what->settings[count].name);
        settings[count] = (model_override){names[count], self->what->settings[count].text, 0};
    }
    model_system *faulty = NULL;
    model_system_derive(healthy, settings, count, &faulty, NULL);
    return faulty;
}

/* False if the system lacks one of the fault's parameters. */
static bool find_parameters(hypothesis *self, const model_system *faulty)
{
    for (size_t i = 0; i < MAX_FAULT_PARAMETERS && self->what->parameters[i].name; i++) {
        snprintf(self->names[i], NAME_BYTES, "%s%s", self->prefix, self->what->parameters[i].name);
        self->starts[i] = parameter_named(faulty, self->names[i]);
        if (isnan(self->starts[i].value))
            return false;
        self->values[self->value_count++] =
            (model_override){self->names[i], NULL, self->starts[i].value};
    }
    return true;
}

static cause cause_of(const hypothesis *self, double residual)
{
    cause found = {self->what, "", residual,
                   hypot(residual, MODEL_RESIDUAL) *
                       pow(CONTINUOUS_PENALTY, continuous_parameter_count(self->what))};
    const model_parameter *start = &self->starts[0];
    if (continuous_parameter_count(self->what) > 0 && start->value > 0)
        found.score *= 1 + PENALTY_PER_LOG_MOVE * fabs(log(self->values[0].value / start->value));
    if (self->value_count > 0 && self->values[0].value != start->value)
        snprintf(found.detail, sizeof found.detail, "%s %s, not %s", self->names[0],
                 quantity_text(self->values[0].value, start->unit).text,
                 quantity_text(start->value, start->unit).text);
    return found;
}

static void test_hypothesis(hypothesis *self, const model_system *healthy, diagnosis *result)
{
    model_system *faulty = with_settings(self, healthy);
    double residual =
        faulty && find_parameters(self, faulty) ? residual_with_values(self, faulty) : NAN;
    /* Where two parameters depend on each other, each is fitted twice. */
    for (size_t turn = 0; isfinite(residual) && turn < self->value_count * self->value_count;
         turn++)
        residual = fit_parameter(self, faulty, turn % self->value_count);
    if (residual < LISTED_RESIDUAL_SHARE * result->residual_without_fault)
        diagnosis_add_cause(result, cause_of(self, residual));
    model_system_close(faulty);
}

/* Across the network, slow direct links look like a slow network, which is far commoner. Likewise,
 * hosts of one domain that lose most of their speed have more often fallen back on the network. */
static bool could_show_on_direct_links(const fault *what, const model_system *system,
                                       sample_span samples)
{
    bool has_one_domain = false;
    bool hosts_seem_apart = true;
    double worst_residual = 0;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        has_one_domain |= !item->crosses_network;
        hosts_seem_apart &= item->nodes > 1;
        if (!sample_is_link(item) && shows_bandwidth(system, item))
            worst_residual = fmax(worst_residual, sample_residual(system, item));
    }
    hosts_seem_apart &= worst_residual > log(MIN_SLOWDOWN_OF_HOSTS_APART);
    return has_one_domain && hosts_seem_apart == (strcmp(what->key, "mnnvl") == 0);
}

/* Whether these samples could reveal the fault. RDMA benchmarks never run over sockets, and show a
 * fault of GPUDirect only on GPU memory. Where the files do not show the NICs, it is likelier that
 * there are fewer or slower ones than that all sit in bad slots. */
static bool could_show(const fault *what, const model_system *system, sample_span samples)
{
    if (what->place == PLACE_DIRECT)
        return could_show_on_direct_links(what, system, samples);
    const sample *first = samples.items;
    if (strcmp(what->key, "pcie") == 0 && first->has_guessed_network &&
        first->timing.query.ranks > first->nodes)
        return false;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++)
        if (!sample_is_link(item) ||
            (item->timing.memory == MEMORY_DEVICE && strcmp(what->key, "sockets") != 0))
            return true;
    return !what->hidden_on_host_rdma;
}

static void test_fault(const model_system *system, const fault *what, sample_span samples,
                       diagnosis *result)
{
    if (what->place == PLACE_SYSTEM)
        test_hypothesis(&(hypothesis){what, .samples = samples}, system, result);
    for (int index = 0; index < model_system_tier_count(system); index++) {
        model_tier tier = tier_at(system, index);
        hypothesis here = {what, .samples = samples};
        snprintf(here.prefix, sizeof here.prefix, "%s.", tier.name);
        bool is_pcie = strcmp(link_parameter(system, index, "role").text, "host") == 0;
        if (what->place == (!tier.accelerators ? PLACE_NETWORK
                            : is_pcie          ? PLACE_PCIE
                                               : PLACE_DIRECT))
            test_hypothesis(&here, system, result);
    }
}

/* A key for the curve's pass: its run, and how many times that run had swept the query before. */
static const char *pass_name(const curve_verdict *curve, char name[PASS_NAME_BYTES])
{
    const sample *first = curve->samples.items;
    snprintf(name, PASS_NAME_BYTES, "%zu %s", first->sweep, first->timing.run);
    return name;
}

/* Every sample of each pass that has a degraded curve or, if there is none, a slow one. Its healthy
 * curves count too: the right fault must not slow them. The caller frees `items`. */
static sample_span samples_to_explain(const verdict *judged)
{
    const curve_verdict *end = judged->curves + judged->curve_count;
    char name[PASS_NAME_BYTES];
    name_list passes = {0};
    for (const curve_verdict *curve = judged->curves; curve < end; curve++)
        if (judged->health == HEALTH_DEGRADED
                ? curve->health == HEALTH_DEGRADED && !curve->is_explained
                : curve->is_slow)
            name_list_position(&passes, pass_name(curve, name));
    size_t most = 1;
    for (const curve_verdict *curve = judged->curves; curve < end; curve++)
        most += curve->samples.count;
    sample_span kept = {allocate(most, sizeof(sample)), 0};
    for (const curve_verdict *curve = judged->curves; curve < end; curve++) {
        bool counts = !curve->is_explained && name_list_has(&passes, pass_name(curve, name));
        for (size_t i = 0; counts && i < curve->samples.count; i++)
            kept.items[kept.count++] = curve->samples.items[i];
    }
    name_list_clear(&passes);
    samples_thin(&kept, MAX_SAMPLES);
    return kept;
}

static void rank_faults(diagnosis *self, const model_system *system, bool tries_all)
{
    sample_span samples = samples_to_explain(&self->judged);
    self->residual_without_fault = samples_mean_residual(system, samples);
    for (const fault *what = known_faults;
         samples.count > 0 && what < known_faults + known_fault_count; what++)
        if ((tries_all || continuous_parameter_count(what) == 0) &&
            could_show(what, system, samples))
            test_fault(system, what, samples, self);
    diagnosis_sort_causes(self);
    free(samples.items);
}

static bool has_convincing_cause(const diagnosis *self)
{
    for (const cause *item = self->causes; item < self->causes + self->cause_count; item++)
        if (continuous_parameter_count(item->what) == 0)
            return item->residual < CONVINCING_RESIDUAL_SHARE * self->residual_without_fault;
    return false;
}

diagnosis diagnose(const model_system *system, sample_set timings, bool tries_all_faults)
{
    diagnosis self = {.judged = judge_timings(system, timings),
                      .causes = allocate(known_fault_count, sizeof(cause))};
    verdict *judged = &self.judged;
    diagnosis_add_patterns(&self);
    bool is_within_limits = judged->health != HEALTH_DEGRADED;
    if (verdict_has_slow_curve(judged) && (tries_all_faults || is_within_limits))
        rank_faults(&self, system, tries_all_faults);
    if (is_within_limits && has_convincing_cause(&self))
        for (size_t i = 0; i < judged->curve_count; i++)
            if (judged->curves[i].is_slow)
                judged->health = judged->curves[i].health = HEALTH_DEGRADED;
    return self;
}

void diagnosis_free(diagnosis *self)
{
    free(self->judged.curves);
    free(self->judged.pooled.items);
    free(self->causes);
}
