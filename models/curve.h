/* One candidate's time as a function of the size. */
#ifndef MODELS_CURVE_H
#define MODELS_CURVE_H

#include <math.h>

/* With L the latency and B = bytes x s_per_byte:
 *
 *     time = launch + L + B + ramp sqrt(L B) - overlap L B / (L + B)
 *
 * The square root is the cost of filling a pipeline cut into its best number of chunks. The last
 * term is transfer hidden behind the steps. With overlap <= 1 the time rises with both L and B,
 * and is never less than either. */
typedef struct curve {
    double launch_s;
    double latency_s;
    double s_per_byte;
    double ramp;
    double overlap;
} curve;

static inline double curve_ramp_s(const curve *cost, double bytes)
{
    double transfer_s = bytes * cost->s_per_byte;
    double product = cost->latency_s * transfer_s;
    return cost->ramp * sqrt(product) - cost->overlap * product / (cost->latency_s + transfer_s);
}

static inline double curve_time_s(const curve *cost, double bytes)
{
    return cost->launch_s + cost->latency_s + bytes * cost->s_per_byte + curve_ramp_s(cost, bytes);
}

#endif
