#include "measure/check/diagnosis.h"

#include "measure/check/clues.h"
#include "measure/support/allocate.h"
#include "measure/support/median.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Lists each fault once, with its best score. */
static void add_cause(diagnosis *self, cause found)
{
    cause *listed = self->causes;
    while (listed < self->causes + self->cause_count &&
           strcmp(listed->what->key, found.what->key) != 0)
        listed++;
    if (listed == self->causes + self->cause_count) {
        self->causes[self->cause_count++] = found;
    } else if (found.score < listed->score) {
        found.residual = isnan(found.residual) ? listed->residual : found.residual;
        *listed = found;
    }
}

static int by_score(const void *first, const void *second)
{
    const cause *left = first;
    const cause *right = second;
    if (left->score != right->score)
        return left->score < right->score ? -1 : 1;
    return (left->what > right->what) - (left->what < right->what);
}

void diagnosis_sort_causes(diagnosis *self)
{
    qsort(self->causes, self->cause_count, sizeof(cause), by_score);
}

void diagnosis_blame(diagnosis *self, curve_verdict *curve, const char *fault_key, int score,
                     const char *format, ...)
{
    cause found = {fault_named(fault_key), "", NAN, score};
    FORMAT_INTO(found.detail, sizeof found.detail, format);
    add_cause(self, found);
    self->judged.health = curve->health = HEALTH_DEGRADED;
    curve->is_explained = true;
}

/* ---- Faults that show in the shape of the timings, whatever the system -------------------- */

/* A curve has collapsed if all its sizes from some size on stay below this share of its peak. A
 * change of protocol can cost nearly as much, so a single last size must lose more, unless the
 * size before it has begun to fall. */
static const double COLLAPSED_SHARE = 0.6;
static const double LONE_COLLAPSED_SHARE = 0.4;
static const double FALLING_SHARE = 0.75;
static const int64_t MIN_COLLAPSED_BYTES = 16 << 20;

/* A link is slow if it gives less than this share of what its peers typically do. */
static const double SLOW_LINK_SHARE = 0.65;

static double share_of_peak(const sample *item, const sample *peak)
{
    return sample_bus_bytes_per_s(item) / sample_bus_bytes_per_s(peak);
}

static void find_collapse(diagnosis *self, curve_verdict *curve)
{
    const sample *peak = curve_peak(curve->samples);
    const sample *last = curve->last;
    const sample *first = last + 1;
    while (share_of_peak(first - 1, peak) < COLLAPSED_SHARE)
        first--;
    if (first > last || first->timing.query.bytes < MIN_COLLAPSED_BYTES ||
        first->timing.query.bytes == peak->timing.query.bytes ||
        (first == last && share_of_peak(last, peak) > LONE_COLLAPSED_SHARE &&
         share_of_peak(last - 1, peak) > FALLING_SHARE))
        return;
    diagnosis_blame(self, curve, "collapse", SCORE_COLLAPSE, "%s at %s falls to %s from %s on",
                    rate_text(sample_bus_bytes_per_s(first - 1)).text,
                    bytes_text((double)first[-1].timing.query.bytes).text,
                    rate_text(sample_bus_bytes_per_s(first)).text,
                    bytes_text((double)first->timing.query.bytes).text);
}

static bool has_gpu(const curve_verdict *curve, int gpu)
{
    const sample *first = curve->samples.items;
    const model_query *query = &first->timing.query;
    return first->timing.layer == LAYER_CUDA &&
           (query->source == gpu || (query->destination == gpu && !sample_is_host_copy(first)));
}

/* The median slowdown of the copies that involve the GPU, or of those that do not. */
static double typical_slowdown(const verdict *judged, int gpu, bool involves)
{
    double *slowdowns = allocate(judged->curve_count, sizeof *slowdowns);
    size_t count = 0;
    for (const curve_verdict *curve = judged->curves; curve < judged->curves + judged->curve_count;
         curve++)
        if (curve->samples.items->timing.layer == LAYER_CUDA &&
            !isnan(curve->slowdowns[RANGE_TOP]) && has_gpu(curve, gpu) == involves)
            slowdowns[count++] = curve->slowdowns[RANGE_TOP];
    double typical = median(slowdowns, count);
    free(slowdowns);
    return typical;
}

static void find_slow_gpus(diagnosis *self)
{
    verdict *judged = &self->judged;
    model_error names = {""};
    bool is_slow[NODE_MAX_GPUS] = {false};
    for (int gpu = 0; gpu < NODE_MAX_GPUS; gpu++) {
        double own = typical_slowdown(judged, gpu, true);
        double factor = own / typical_slowdown(judged, gpu, false);
        is_slow[gpu] = fmin(factor, own) * SLOW_LINK_SHARE > 1 && !isnan(factor);
        if (is_slow[gpu])
            error_append(&names, "%sGPU %d's copies take %.1f times as long as the others'",
                         names.message[0] ? "; " : "", gpu, factor);
    }
    for (int gpu = 0; gpu < NODE_MAX_GPUS; gpu++)
        for (size_t i = 0; is_slow[gpu] && i < judged->curve_count; i++)
            if (has_gpu(&judged->curves[i], gpu))
                diagnosis_blame(self, &judged->curves[i], "gpu", SCORE_NAMED_PART, "%s",
                                names.message);
}

static const char *port_of(const sample *item)
{
    const run_clues *run = item->clues;
    return run && run->of[SHOWN_RDMA_DEVICE].value ? run->of[SHOWN_RDMA_DEVICE].value : "the port";
}

/* Compares a degraded RDMA curve with the healthy ones. One of the same kind shows that the port is
 * at fault. Failing that, one on host memory blames the path from the port to the GPU. */
static void find_slow_port(diagnosis *self, curve_verdict *curve)
{
    const sample *slow = curve_peak(curve->samples);
    bool is_on_gpu = slow->timing.memory == MEMORY_DEVICE;
    const sample *good = NULL;
    for (size_t i = 0; i < self->judged.curve_count; i++) {
        const curve_verdict *peer = &self->judged.curves[i];
        const sample *peak = curve_peak(peer->samples);
        if (peer->health == HEALTH_HEALTHY && peak->timing.layer == LAYER_VERBS &&
            peak->timing.mode == slow->timing.mode &&
            peer->slowdowns[RANGE_TOP] < SLOW_LINK_SHARE * curve->slowdowns[RANGE_TOP] &&
            ((peak->timing.memory == MEMORY_DEVICE) == is_on_gpu || (is_on_gpu && !good)))
            good = peak;
    }
    if (!good)
        return;
    bool is_alike = (good->timing.memory == MEMORY_DEVICE) == is_on_gpu;
    diagnosis_blame(self, curve, is_alike ? "port" : "acs", SCORE_NAMED_PART,
                    "%.60s gives %s%s (%.200s:%ld), and %.60s %s", port_of(slow),
                    rate_text(sample_bus_bytes_per_s(slow)).text, is_alike ? "" : " on GPU memory",
                    slow->timing.file, slow->timing.line, is_alike ? port_of(good) : "host memory",
                    rate_text(sample_bus_bytes_per_s(good)).text);
}

static void find_patterns(diagnosis *self)
{
    verdict *judged = &self->judged;
    bool has_copies = false;
    for (curve_verdict *curve = judged->curves; curve < judged->curves + judged->curve_count;
         curve++) {
        measurement_layer layer = curve->samples.items->timing.layer;
        has_copies |= layer == LAYER_CUDA;
        if (layer == LAYER_VERBS && curve->health == HEALTH_DEGRADED)
            find_slow_port(self, curve);
        else if (!layer_is_link(layer) && !curve->is_pooled && !judged->lacks_baseline)
            find_collapse(self, curve);
    }
    if (has_copies)
        find_slow_gpus(self);
}

/* ---- Faults that are fitted to the timings ------------------------------------------------ */

enum {
    PASS_NAME_BYTES = 1024,
    MAX_SAMPLES = 1000 /* a longer list is subsampled evenly */
};

/* A fault is listed if it cuts the residual to below 80% of the healthy system's. If it has no
 * continuous parameter and cuts the residual to below half, it is taken to be present. */
static const double LISTED_RESIDUAL_SHARE = 0.8;
static const double CONVINCING_RESIDUAL_SHARE = 0.5;

/* A key for the curve's pass: its run, and how many times that run had swept the query before. */
static const char *pass_name(const curve_verdict *curve, char name[PASS_NAME_BYTES])
{
    const sample *first = curve->samples.items;
    snprintf(name, PASS_NAME_BYTES, "%zu %s", first->sweep, first->timing.run);
    return name;
}

/* Every sample of each pass that has a degraded curve or, if there is none, a slow one. Its healthy
 * curves count too: the right fault must not slow them. The caller frees `items`. */
static sample_span samples_to_explain(const verdict *judged, size_t max_count)
{
    const curve_verdict *end = judged->curves + judged->curve_count;
    char name[PASS_NAME_BYTES];
    name_list passes = {0};
    for (const curve_verdict *curve = judged->curves; curve < end; curve++)
        if (judged->health == HEALTH_DEGRADED
                ? curve->health == HEALTH_DEGRADED && !curve->is_explained
                : curve->is_slow)
            name_list_position(&passes, pass_name(curve, name));
    sample_span kept = {allocate(max_count, sizeof(sample)), 0};
    for (const curve_verdict *curve = judged->curves; curve < end; curve++) {
        bool counts = !curve->is_explained && name_list_has(&passes, pass_name(curve, name));
        for (size_t i = 0; counts && i < curve->samples.count; i++)
            kept.items[kept.count++] = curve->samples.items[i];
    }
    name_list_clear(&passes);
    samples_thin(&kept, MAX_SAMPLES);
    return kept;
}

/* Returns whether the likeliest fault without a continuous parameter is taken to be present. */
static bool rank_faults(diagnosis *self, const model_system *system, sample_span samples,
                        bool tries_all)
{
    double residual = samples_mean_residual(system, samples);
    for (size_t i = 0; samples.count > 0 && i < known_fault_count; i++) {
        if (!tries_all && fault_continuous_parameters(&known_faults[i]) > 0)
            continue;
        cause found =
            fault_fit(&known_faults[i], system, samples, LISTED_RESIDUAL_SHARE * residual);
        if (isfinite(found.score))
            add_cause(self, found);
    }
    diagnosis_sort_causes(self);
    for (const cause *item = self->causes; item < self->causes + self->cause_count; item++)
        if (fault_continuous_parameters(item->what) == 0)
            return item->residual < CONVINCING_RESIDUAL_SHARE * residual;
    return false;
}

diagnosis diagnose(const model_system *system, sample_set timings, bool tries_all_faults)
{
    diagnosis self = {.judged = judge_timings(system, timings),
                      .causes = allocate(known_fault_count, sizeof(cause))};
    verdict *judged = &self.judged;
    find_patterns(&self);
    bool is_within_limits = judged->health != HEALTH_DEGRADED;
    if (!verdict_has_slow_curve(judged) || !(tries_all_faults || is_within_limits))
        return self;
    sample_span samples = samples_to_explain(judged, timings.all.count);
    bool has_fault = rank_faults(&self, system, samples, tries_all_faults);
    for (size_t i = 0; is_within_limits && has_fault && i < judged->curve_count; i++)
        if (judged->curves[i].is_slow)
            judged->health = judged->curves[i].health = HEALTH_DEGRADED;
    free(samples.items);
    return self;
}

void diagnosis_free(diagnosis *self)
{
    free(self->judged.curves);
    free(self->judged.pooled.items);
    free(self->causes);
}
