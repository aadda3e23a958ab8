/* One candidate's time as a function of the size. */
#ifndef MODELS_CURVE_H
#define MODELS_CURVE_H

#include "models/arithmetic.h"

#include <math.h>

/* With L the latency and B = bytes x s_per_byte:
 *
 *     time = launch + L + B + sqrt(R B) - overlap min(L, B)
 *
 * The square root is the cost of filling a pipeline cut into its best number of chunks, with R in
 * proportion to the pipeline's own latency. The last term is transfer hidden behind the steps.
 * With overlap <= 1 the time rises with both L and B, and is never less than either. */
typedef struct curve {
    double launch_s;
    double latency_s;
    double s_per_byte;
    double fill_s; /* R */
    double overlap;
} curve;

static inline double curve_ramp_s(const curve *cost, double bytes)
{
    double transfer_s = bytes * cost->s_per_byte;
    return sqrt(cost->fill_s * transfer_s) - cost->overlap * min(cost->latency_s, transfer_s);
}

/* Summed so that rounding cannot make the time fall as the size grows. */
static inline double curve_time_s(const curve *cost, double bytes)
{
    double transfer_s = bytes * cost->s_per_byte;
    return cost->launch_s + max(cost->latency_s, transfer_s) +
           (1 - cost->overlap) * min(cost->latency_s, transfer_s) + sqrt(cost->fill_s * transfer_s);
}

#endif
