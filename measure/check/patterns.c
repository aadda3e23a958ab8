#include "measure/check/patterns.h"

#include "measure/check/clues.h"
#include "measure/support/allocate.h"
#include "measure/support/median.h"
#include "measure/support/units.h"

#include <math.h>
#include <stdlib.h>

/* A curve has collapsed if all its sizes from some size on stay below this share of its peak. A
 * change of protocol can cost nearly as much, so a single last size must lose more, unless the
 * size before it has begun to fall. */
static const double COLLAPSED_SHARE = 0.6;
static const double LONE_COLLAPSED_SHARE = 0.4;
static const double FALLING_SHARE = 0.75;
static const int64_t MIN_COLLAPSED_BYTES = 16 << 20;

/* A link is slow if it gives less than this share of what its peers typically do. */
static const double SLOW_LINK_SHARE = 0.65;

static void mark_explained(diagnosis *self, curve_verdict *curve, cause found)
{
    self->judged.health = curve->health = HEALTH_DEGRADED;
    curve->is_explained = true;
    diagnosis_add_cause(self, found);
}

static double share_of_peak(const sample *item, const sample *peak)
{
    return sample_bus_bytes_per_s(item) / sample_bus_bytes_per_s(peak);
}

static void find_collapse(diagnosis *self, curve_verdict *curve)
{
    const sample *peak = curve_peak(curve->samples);
    const sample *last = &curve->samples.items[curve->samples.count - 1];
    const sample *first = last + 1;
    while (share_of_peak(first - 1, peak) < COLLAPSED_SHARE)
        first--;
    if (first > last || first->timing.query.bytes < MIN_COLLAPSED_BYTES ||
        first->timing.query.bytes == peak->timing.query.bytes ||
        (first == last && share_of_peak(last, peak) > LONE_COLLAPSED_SHARE &&
         share_of_peak(last - 1, peak) > FALLING_SHARE))
        return;
    cause found = {fault_named("collapse"), "", NAN, SCORE_COLLAPSE};
    snprintf(found.detail, sizeof found.detail, "%s at %s falls to %s from %s on",
             rate_text(sample_bus_bytes_per_s(first - 1)).text,
             bytes_text((double)first[-1].timing.query.bytes).text,
             rate_text(sample_bus_bytes_per_s(first)).text,
             bytes_text((double)first->timing.query.bytes).text);
    mark_explained(self, curve, found);
}

static bool has_gpu(const curve_verdict *curve, int gpu)
{
    const sample *first = curve->samples.items;
    const model_query *query = &first->timing.query;
    return first->timing.layer == LAYER_CUDA &&
           (query->source == gpu || (query->destination == gpu && !sample_is_host_copy(first)));
}

static double top_slowdown(const curve_verdict *curve)
{
    return curve->ranges[RANGE_TOP].slowdown;
}

/* The median slowdown of the copies that involve the GPU, or of those that do not. */
static double typical_slowdown(const verdict *judged, int gpu, bool involves)
{
    double *slowdowns = allocate(judged->curve_count, sizeof *slowdowns);
    size_t count = 0;
    for (const curve_verdict *curve = judged->curves; curve < judged->curves + judged->curve_count;
         curve++)
        if (curve->samples.items->timing.layer == LAYER_CUDA && !isnan(top_slowdown(curve)) &&
            has_gpu(curve, gpu) == involves)
            slowdowns[count++] = top_slowdown(curve);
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
    cause found = {fault_named("gpu"), "", NAN, SCORE_NAMED_PART};
    snprintf(found.detail, sizeof found.detail, "%.*s", (int)sizeof found.detail - 1,
             names.message);
    for (int gpu = 0; gpu < NODE_MAX_GPUS; gpu++)
        for (size_t i = 0; is_slow[gpu] && i < judged->curve_count; i++)
            if (has_gpu(&judged->curves[i], gpu))
                mark_explained(self, &judged->curves[i], found);
}

static const char *port_of(const curve_verdict *curve)
{
    const run_clues *run = curve->samples.items->clues;
    return run && run->of[SHOWN_RDMA_DEVICE].value ? run->of[SHOWN_RDMA_DEVICE].value : "the port";
}

/* Compares a degraded RDMA curve with the healthy ones. One of the same kind shows that the port is
 * at fault. Failing that, one on host memory blames the path from the port to the GPU. */
static void find_slow_port(diagnosis *self, curve_verdict *curve)
{
    const measurement *slow = &curve_peak(curve->samples)->timing;
    const verdict *judged = &self->judged;
    cause found = {0};
    for (const curve_verdict *peer = judged->curves; peer < judged->curves + judged->curve_count;
         peer++) {
        const measurement *good = &curve_peak(peer->samples)->timing;
        bool is_alike = (good->memory == MEMORY_DEVICE) == (slow->memory == MEMORY_DEVICE);
        if (peer->health != HEALTH_HEALTHY || good->layer != LAYER_VERBS ||
            good->mode != slow->mode ||
            !(top_slowdown(peer) < SLOW_LINK_SHARE * top_slowdown(curve)) ||
            (!is_alike && (found.what || slow->memory != MEMORY_DEVICE)))
            continue;
        found = (cause){fault_named(is_alike ? "port" : "acs"), "", NAN, SCORE_NAMED_PART};
        snprintf(found.detail, sizeof found.detail, "%.60s gives %s%s (%.200s:%ld), and %.60s %s",
                 port_of(curve), rate_text((double)slow->query.bytes / slow->time_s).text,
                 is_alike ? "" : " on GPU memory", slow->file, slow->line,
                 is_alike ? port_of(peer) : "host memory",
                 rate_text((double)good->query.bytes / good->time_s).text);
    }
    if (found.what)
        mark_explained(self, curve, found);
}

void diagnosis_add_patterns(diagnosis *self)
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
