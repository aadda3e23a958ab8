#include "prepared_interval.h"

/* Every candidate's time at one size. */
typedef struct size_times {
    double bytes;
    double time_s[MAX_CANDIDATES];
} size_times;

static void time_all(size_times *timed, const candidate_costs *all, double bytes)
{
    timed->bytes = bytes;
    for (int i = 0; i < all->count; i++)
        timed->time_s[i] = alpha_beta_time_s(&all->costs[i], bytes);
}

/* As the size grows a time never falls, and the time for each byte never rises. So a candidate is
 * no rival within a band if another is far cheaper at its worst than this one at its best, by
 * either measure. */
static uint64_t rivals_between(const size_times *from, const size_times *to, int count,
                               double rival_ratio)
{
    double most_s = INFINITY;
    double most_s_per_byte = INFINITY;
    for (int i = 0; i < count; i++) {
        most_s = min(most_s, rival_ratio * to->time_s[i]);
        most_s_per_byte = min(most_s_per_byte, rival_ratio * from->time_s[i] / from->bytes);
    }
    uint64_t rivals = 0;
    for (int i = 0; i < count; i++)
        if (from->time_s[i] <= most_s && to->time_s[i] <= most_s_per_byte * to->bytes)
            rivals |= UINT64_C(1) << i;
    return rivals;
}

void prepared_interval_build(prepared_interval *built, const collective *call,
                             const cost_curve *curves, int count, candidate_costs *all)
{
    all->count = count;
    all->line_s_per_byte = INFINITY;
    for (int i = 0; i < count; i++) {
        all->costs[i] = curves[i].cost;
        all->line_s_per_byte = min(all->line_s_per_byte, curves[i].line_s_per_byte);
    }
    interval *self = &built->interval;
    interval_build(self, call, all->line_s_per_byte);
    if (self->timed_bytes.least > 0) {
        built->at_least_bytes = interval_bounds(self, all, self->timed_bytes.least);
        built->at_most_bytes = interval_bounds(self, all, self->timed_bytes.most);
    }
    size_times edges[2];
    time_all(&edges[0], all, 1);
    for (int band = 0; band < SIZE_BANDS; band++) {
        int64_t end_bytes =
            band < SIZE_BANDS - 1 ? INT64_C(2) << (FIRST_BAND_OCTAVE + band) : MODEL_MAX_BYTES;
        time_all(&edges[(band + 1) % 2], all, (double)end_bytes);
        built->rivals[band] = rivals_between(&edges[band % 2], &edges[(band + 1) % 2], count,
                                             interval_rival_ratio(self));
    }
}
