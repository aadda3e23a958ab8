#include "prepared_call.h"

/* The time and the two ends are each the least of a curve over all candidates. */
enum {
    CURVE_TIME,
    CURVE_HIGH,
    CURVE_LOW,
    CURVE_KINDS
};

/* Every candidate's curves at the size where one band ends and the next begins. */
typedef struct band_edge {
    double bytes;
    double seconds[CURVE_KINDS][MAX_CANDIDATES];
} band_edge;

static void cost_edge(band_edge *edge, const interval *self, const cost_curve *curves, int count,
                      double bytes)
{
    edge->bytes = bytes;
    for (int i = 0; i < count; i++) {
        time_bounds alone = cost_bounds(self, &curves[i].cost, bytes);
        edge->seconds[CURVE_TIME][i] = alpha_beta_time_s(&curves[i].cost, bytes);
        edge->seconds[CURVE_HIGH][i] = alone.high_s;
        edge->seconds[CURVE_LOW][i] = alone.low_s;
    }
}

/* The candidates whose curve may be the least somewhere between two edges. A curve never falls as
 * the size grows, and its value for each byte rises by at most the factor `rise`. So a candidate is
 * out if another is cheaper at its worst than this one at its best, by either measure. */
static uint64_t rivals_between(const band_edge *from, const band_edge *to, int kind, int count,
                               double rise)
{
    const double rounding = 1 + 1e-9;
    const double *from_s = from->seconds[kind];
    const double *to_s = to->seconds[kind];
    double least_from_s = INFINITY;
    double least_to_s = INFINITY;
    for (int i = 0; i < count; i++) {
        least_from_s = min(least_from_s, from_s[i]);
        least_to_s = min(least_to_s, to_s[i]);
    }
    double most_from_s = least_to_s * rounding;
    double most_to_s = least_from_s * (to->bytes / from->bytes) * rise * rise * rounding;
    uint64_t rivals = 0;
    for (int i = 0; i < count; i++)
        rivals |= (uint64_t)(from_s[i] <= most_from_s && to_s[i] <= most_to_s) << i;
    return rivals;
}

/* The low end is the time over a divisor that falls with the size, so that for each byte it may
 * rise by as much as the divisor falls. */
static uint64_t rivals_in_band(const band_edge *from, const band_edge *to, int count)
{
    double rise = 1;
    for (int i = 0; i < count; i++)
        rise = max(rise, from->seconds[CURVE_TIME][i] * to->seconds[CURVE_LOW][i] /
                             (to->seconds[CURVE_TIME][i] * from->seconds[CURVE_LOW][i]));
    return rivals_between(from, to, CURVE_TIME, count, 1) |
           rivals_between(from, to, CURVE_HIGH, count, 1) |
           rivals_between(from, to, CURVE_LOW, count, rise);
}

static void find_rivals(prepared_call *built)
{
    int count = built->curve_count;
    built->schemes = 0;
    while (built->blend && built->curves[count - 1].kernel)
        built->schemes |= UINT64_C(1) << --count;
    band_edge edges[2];
    cost_edge(&edges[0], &built->interval, built->curves, count, 1);
    for (int band = 0; band < SIZE_BANDS; band++) {
        int64_t end_bytes =
            band < SIZE_BANDS - 1 ? INT64_C(2) << (FIRST_BAND_OCTAVE + band) : MODEL_MAX_BYTES;
        band_edge *end = &edges[(band + 1) % 2];
        cost_edge(end, &built->interval, built->curves, count, (double)end_bytes);
        built->rivals[band] = rivals_in_band(&edges[band % 2], end, count);
    }
}

static time_bounds bounds_at(const prepared_call *self, const candidate_costs *all, double bytes)
{
    return corrected_bounds(&self->interval, all, correction_remap(self->blend, bytes), bytes);
}

size_t prepared_call_size_bytes(const collective *call, const candidate_costs *all)
{
    size_t curve_count = (size_t)__builtin_popcountll(all->runnable);
    return sizeof(prepared_call) + curve_count * sizeof(cost_curve) +
           (correction_applies(call, all) ? correction_blend_size_bytes(call) : 0);
}

void prepared_call_build(prepared_call *built, const collective *call, const candidate_costs *all)
{
    built->curve_count = 0;
    for (uint64_t left = all->runnable; left; left &= left - 1)
        cost_curve_build(call, all, __builtin_ctzll(left), &built->curves[built->curve_count++]);
    built->blend = NULL;
    if (correction_applies(call, all)) {
        correction_blend *blend = (void *)&built->curves[built->curve_count];
        correction_blend_build(blend, call);
        built->blend = blend;
    }
    interval_build(&built->interval, call, all->line_s_per_byte);
    if (built->interval.timed_bytes.least > 0) {
        built->at_least_bytes = bounds_at(built, all, built->interval.timed_bytes.least);
        built->at_most_bytes = bounds_at(built, all, built->interval.timed_bytes.most);
    }
    find_rivals(built);
}

/* The cheapest of some curves at one size, and their bounds. */
typedef struct best_of_rivals {
    cheapest_cost cheapest;
    time_bounds bounds;
} best_of_rivals;

static inline best_of_rivals best_among(const prepared_call *self, uint64_t rivals, double bytes)
{
    best_of_rivals best = {{0, INFINITY}, NO_BOUNDS};
    for (; rivals; rivals &= rivals - 1) {
        int index = __builtin_ctzll(rivals);
        const alpha_beta *cost = &self->curves[index].cost;
        best.bounds = lower_bounds(best.bounds, cost_bounds(&self->interval, cost, bytes));
        offer_time(&best.cheapest, index, alpha_beta_time_s(cost, bytes));
    }
    return best;
}

static inline uint64_t rivals_at(const prepared_call *self, int64_t bytes)
{
    int octave = log2_down(bytes | 1 << FIRST_BAND_OCTAVE);
    return self->rivals[min_int(octave - FIRST_BAND_OCTAVE, SIZE_BANDS - 1)];
}

static inline void add_prepared_interval(const prepared_call *self, double bytes,
                                         best_of_rivals best, model_prediction *prediction)
{
    if (!is_within(bytes, self->interval.timed_bytes))
        best.bounds = interval_widen(
            &self->interval, bytes,
            bytes < self->interval.timed_bytes.least ? &self->at_least_bytes : &self->at_most_bytes,
            best.bounds);
    interval_predict(&self->interval, bytes, best.cheapest.time_s, best.bounds, prediction);
}

/* False where the bands cannot tell. */
static inline bool find_corrected_best(const prepared_call *self, double bytes,
                                       best_of_rivals *best)
{
    remapping mapped = correction_remap(self->blend, bytes);
    if (!is_within(mapped.bytes, (range){1, (double)MODEL_MAX_BYTES}))
        return false;
    *best = best_among(self, rivals_at(self, (int64_t)mapped.bytes), mapped.bytes);
    best->cheapest.time_s *= mapped.scale;
    best->bounds = scale_bounds(best->bounds, mapped.scale);
    if (self->schemes) {
        best_of_rivals scheme = best_among(self, self->schemes, bytes);
        best->bounds = lower_bounds(best->bounds, scheme.bounds);
        if (scheme.cheapest.time_s < best->cheapest.time_s)
            best->cheapest = scheme.cheapest;
    }
    double line_s_per_byte = self->curves[best->cheapest.index].line_s_per_byte;
    if (bytes * line_s_per_byte <= best->cheapest.time_s)
        return true;
    best->cheapest.time_s = bytes * line_s_per_byte;
    return line_s_per_byte <= self->interval.line_s_per_byte && !self->schemes;
}

__attribute__((flatten)) bool prepared_call_predict(const prepared_call *restrict self,
                                                    int64_t whole_bytes,
                                                    model_prediction *restrict prediction)
{
    double bytes = (double)whole_bytes;
    best_of_rivals best;
    if (!self->blend)
        best = best_among(self, rivals_at(self, whole_bytes), bytes);
    else if (!find_corrected_best(self, bytes, &best))
        return false;
    add_prepared_interval(self, bytes, best, prediction);
    cost_curve_predict(&self->curves[best.cheapest.index], self->blend ? self->blend->scale : 1,
                       bytes, best.cheapest.time_s, prediction);
    return true;
}
