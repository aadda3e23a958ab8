/* The 80% interval of a prediction, and its evidence level. docs/model.md gives the formulas.
 *
 * Neither end may fall as the size grows. So the widths belong to the group, and not to the
 * candidate that wins, and each end is the minimum over all candidates of a curve that never
 * falls. */
#ifndef MODELS_COLLECTIVE_INTERVAL_H
#define MODELS_COLLECTIVE_INTERVAL_H

#include "candidate.h"
#include "evidence.h"

/* All of a group's interval that does not depend on the size. */
typedef struct interval {
    range timed_bytes;
    interval_factors within; /* for those sizes */
    interval_factors beyond; /* far from them */
    double line_s_per_byte;  /* at line rate, by the candidate that sends least */
    model_evidence evidence; /* for those sizes */
} interval;

/* The ends of the interval at one size, if that size was timed. */
typedef struct time_bounds {
    double low_s;
    double high_s;
} time_bounds;
#define NO_BOUNDS ((time_bounds){INFINITY, INFINITY})

static inline time_bounds lower_bounds(time_bounds best, time_bounds other)
{
    return (time_bounds){min(other.low_s, best.low_s), min(other.high_s, best.high_s)};
}

static inline time_bounds scale_bounds(time_bounds bounds, double scale)
{
    return (time_bounds){bounds.low_s * scale, bounds.high_s * scale};
}

void interval_build(interval *built, const collective *call, double line_s_per_byte);

/* The low end divides the time by a blend of the two factors, which moves towards the smaller one,
 * that of the transfer, as the size grows. */
static inline time_bounds cost_bounds(const interval *self, const alpha_beta *cost, double bytes)
{
    const time_factors *low = &self->within.low;
    const time_factors *high = &self->within.high;
    double time_s = alpha_beta_time_s(cost, bytes);
    double transfer_share = min(bytes * cost->s_per_byte / time_s, 1);
    double divisor = low->latency - (low->latency - low->transfer) * transfer_share;
    return (time_bounds){time_s / divisor,
                         alpha_beta_scaled_time_s(cost, bytes, high->latency, high->transfer)};
}

/* The least over the rows that have a bit in `chosen`. */
time_bounds interval_bounds(const interval *self, const cost_row *rows, unsigned chosen,
                            double bytes);

/* The size that was timed which is nearest to this one. */
static inline double interval_edge_bytes(const interval *self, double bytes)
{
    return min(max(bytes, self->timed_bytes.least), self->timed_bytes.most);
}

/* Widens the bounds of a size that was not timed. `edge` has those at interval_edge_bytes(). */
time_bounds interval_widen(const interval *self, double bytes, const time_bounds *edge,
                           time_bounds here);

/* Merges one sibling's interval into the prediction. Each end is the largest of any sibling's, so
 * that it cannot fall where another becomes the slowest. The evidence is the weakest of them. */
static inline void interval_predict(const interval *self, double bytes, double time_s,
                                    time_bounds here, model_prediction *prediction)
{
    const time_factors *high = &self->within.high;
    double low_s = min(max(here.low_s, bytes * self->line_s_per_byte), time_s);
    double high_s = max(here.high_s, time_s * min(high->latency, high->transfer));
    model_evidence evidence =
        is_within(bytes, self->timed_bytes) ? self->evidence : MODEL_EVIDENCE_EXTRAPOLATED;
    prediction->low_s = max(prediction->low_s, low_s);
    prediction->high_s = max(prediction->high_s, high_s);
    prediction->evidence = evidence < prediction->evidence ? evidence : prediction->evidence;
}

/* Whether a size is so far below those timed that the interval is at its widest even if the
 * smallest of them ran at line rate. The bounds at that size then make no difference. */
static inline bool interval_is_far_below(const interval *self, double bytes, time_bounds here)
{
    if (bytes >= self->timed_bytes.least)
        return false;
    double widening = max(self->beyond.high.latency / self->within.high.latency,
                          self->beyond.low.latency / self->within.low.latency);
    return here.high_s * widening * widening < self->timed_bytes.least * self->line_s_per_byte;
}

#endif
