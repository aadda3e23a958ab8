#include "prepared_interval.h"

_Static_assert(MAX_CANDIDATES <= 64, "a set of rivals has a bit for each candidate");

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

static void cost_edge(band_edge *edge, const interval *self, const candidate_costs *all,
                      double bytes)
{
    edge->bytes = bytes;
    for (int i = 0; i < all->count; i++) {
        time_bounds alone = NO_BOUNDS;
        offer_bounds(&alone, self, i, &all->costs[i], bytes);
        edge->seconds[CURVE_TIME][i] = alone.cheapest.time_s;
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

void prepared_interval_build(prepared_interval *built, const collective *call,
                             const cost_curve *curves, int count, candidate_costs *all)
{
    all->count = count;
    all->library_count = 0;
    all->line_s_per_byte = INFINITY;
    for (int i = 0; i < count; i++) {
        all->library_count += !curves[i].kernel;
        all->costs[i] = curves[i].cost;
        all->line_s_per_byte = min(all->line_s_per_byte, curves[i].line_s_per_byte);
    }
    interval *self = &built->interval;
    interval_build(self, call, all->line_s_per_byte);
    if (self->timed_bytes.least > 0) {
        built->at_least_bytes = interval_bounds(self, all->costs, count, self->timed_bytes.least);
        built->at_most_bytes = interval_bounds(self, all->costs, count, self->timed_bytes.most);
    }
    band_edge edges[2];
    cost_edge(&edges[0], self, all, 1);
    for (int band = 0; band < SIZE_BANDS; band++) {
        int64_t end_bytes =
            band < SIZE_BANDS - 1 ? INT64_C(2) << (FIRST_BAND_OCTAVE + band) : MODEL_MAX_BYTES;
        cost_edge(&edges[(band + 1) % 2], self, all, (double)end_bytes);
        built->rivals[band] = rivals_in_band(&edges[band % 2], &edges[(band + 1) % 2], count);
    }
}
