/* How wide an interval is near a system's timings, and far from them. */
#ifndef MODELS_COLLECTIVE_INTERVAL_FACTORS_H
#define MODELS_COLLECTIVE_INTERVAL_FACTORS_H

#include "description.h"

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

typedef struct interval_limits {
    interval_factors near;
    interval_factors far;
    double reach; /* the distance from the timings at which a group is far */
} interval_limits;

interval_limits interval_limits_of(const interval_description *described, model_evidence basis,
                                   bool has_network);

#endif
