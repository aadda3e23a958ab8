/* The 80% interval of a prediction, and its evidence level. docs/model.md gives the formulas.
 *
 * Neither end may fall as the size grows. So the widths belong to the group, and not to the
 * candidate that wins, and each end is the minimum over all candidates of a curve that never
 * falls. */
#ifndef MODELS_COLLECTIVE_INTERVAL_H
#define MODELS_COLLECTIVE_INTERVAL_H

#include "candidate.h"
#include "evidence.h"

/* 1 + width, for each of the two parts of a time. */
typedef struct time_factors {
    double latency;
    double transfer;
} time_factors;

/* The time is multiplied by `high`, and divided by `low`. */
typedef struct interval_factors {
    time_factors low;
    time_factors high;
} interval_factors;

/* All of a group's interval that does not depend on the size. */
typedef struct interval {
    range timed_bytes;
    interval_factors within; /* for those sizes */
    interval_factors beyond; /* far from them */
    double line_s_per_byte;  /* at line rate, by the candidate that sends least */
    model_evidence evidence; /* for those sizes */
} interval;

/* The cheapest candidate at one size, and the ends of the interval if that size was timed. */
typedef struct time_bounds {
    cheapest_cost cheapest;
    double low_s;
    double high_s;
} time_bounds;
#define NO_BOUNDS ((time_bounds){{0, INFINITY}, INFINITY, INFINITY})

void interval_build(interval *built, const collective *call, double line_s_per_byte);

/* The low end divides the time by a blend of the two factors, which moves towards the smaller one,
 * that of the transfer, as the size grows. */
static inline void offer_bounds(time_bounds *best, const interval *self, int index,
                                const alpha_beta *cost, double bytes)
{
    const time_factors *low = &self->within.low;
    const time_factors *high = &self->within.high;
    double time_s = alpha_beta_time_s(cost, bytes);
    double transfer_share = min(bytes * cost->s_per_byte / time_s, 1);
    double divisor = low->latency - (low->latency - low->transfer) * transfer_share;
    best->low_s = min(best->low_s, time_s / divisor);
    best->high_s =
        min(best->high_s, alpha_beta_scaled_time_s(cost, bytes, high->latency, high->transfer));
    offer_cost(&best->cheapest, index, cost, bytes);
}

time_bounds interval_bounds(const interval *self, const alpha_beta *costs, int count, double bytes);

/* The size that was timed which is nearest to this one. */
static inline double interval_edge_bytes(const interval *self, double bytes)
{
    return min(max(bytes, self->timed_bytes.least), self->timed_bytes.most);
}

/* Widens the bounds of a size that was not timed. `edge` has those at interval_edge_bytes(). */
time_bounds interval_widen(const interval *self, double bytes, const time_bounds *edge,
                           time_bounds here);

/* Sets `low_s`, `high_s` and `evidence`. */
static inline void interval_predict(const interval *self, double bytes, const time_bounds *here,
                                    model_prediction *prediction)
{
    double time_s = here->cheapest.time_s;
    const time_factors *high = &self->within.high;
    prediction->low_s = min(max(here->low_s, bytes * self->line_s_per_byte), time_s);
    prediction->high_s = max(here->high_s, time_s * min(high->latency, high->transfer));
    prediction->evidence =
        is_within(bytes, self->timed_bytes) ? self->evidence : MODEL_EVIDENCE_EXTRAPOLATED;
}

/* The same from start to end, for a prediction that has its time. `all` was timed at this size. */
void interval_of_call(const collective *call, const candidate_costs *all, double bytes,
                      model_prediction *prediction);

#endif
