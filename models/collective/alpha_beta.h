/* The alpha-beta cost of a collective: its time as a function of the size. */
#ifndef MODELS_COLLECTIVE_ALPHA_BETA_H
#define MODELS_COLLECTIVE_ALPHA_BETA_H

#include "models/arithmetic.h"

#include <math.h>

/* With L the latency and B = bytes x s_per_byte:
 *
 *     time = launch + L + B + sqrt(R B) - overlap min(L, B)
 *
 * The square root is the cost of filling a pipeline cut into its best number of chunks, with R in
 * proportion to the pipeline's own latency. The last term is transfer hidden behind the steps.
 * With overlap <= 1 the time rises with both L and B, and is never less than either. */
typedef struct alpha_beta {
    double launch_s;
    double latency_s;
    double s_per_byte;
    double fill_s; /* R */
    double overlap;
} alpha_beta;

/* The last two terms of the time. */
static inline double alpha_beta_ramp_s(const alpha_beta *cost, double bytes)
{
    double transfer_s = bytes * cost->s_per_byte;
    return sqrt(cost->fill_s * transfer_s) - cost->overlap * min(cost->latency_s, transfer_s);
}

/* The terms are summed so that rounding cannot make the time fall as the size grows. */
static inline double alpha_beta_time_s(const alpha_beta *cost, double bytes)
{
    double transfer_s = bytes * cost->s_per_byte;
    return cost->launch_s + max(cost->latency_s, transfer_s) +
           (1 - cost->overlap) * min(cost->latency_s, transfer_s) + sqrt(cost->fill_s * transfer_s);
}

/* The time with B multiplied by one factor, and all the rest by another. The steps never hide more
 * than all of the transfer, so this too never falls as the size grows. */
static inline double alpha_beta_scaled_time_s(const alpha_beta *cost, double bytes,
                                              double latency_factor, double transfer_factor)
{
    double transfer_s = bytes * cost->s_per_byte;
    double rest_s = cost->launch_s + cost->latency_s + sqrt(cost->fill_s * transfer_s);
    double overlapped_factor = max(transfer_factor - cost->overlap * latency_factor, 0);
    return latency_factor * rest_s + overlapped_factor * min(cost->latency_s, transfer_s) +
           transfer_factor * (max(cost->latency_s, transfer_s) - cost->latency_s);
}

/* The cheapest of the costs that have been offered so far. */
typedef struct cheapest_cost {
    int index;
    double time_s;
} cheapest_cost;

/* Takes the time if it is the least yet. In a tie the earlier one stays. */
static inline void offer_time(cheapest_cost *best, int index, double time_s)
{
    best->index = time_s < best->time_s ? index : best->index;
    best->time_s = min(time_s, best->time_s);
}

#endif
