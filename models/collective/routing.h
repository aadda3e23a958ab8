/* Where a mixture of experts' router sends tokens. */
#ifndef MODELS_COLLECTIVE_ROUTING_H
#define MODELS_COLLECTIVE_ROUTING_H

#include <math.h>

/* How many of m targets (ranks or domains) a token reaches on average, when each of its k copies
 * goes to a random one: m (1 - (1 - 1/m)^k). */
static inline double expected_targets(double targets, double copies)
{
    return targets * (1 - pow(1 - 1 / targets, copies));
}

#endif
