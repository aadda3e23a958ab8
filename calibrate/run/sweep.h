/* Times one curve over its sizes, within its share of the time, and records each timing at once. */
#ifndef CALIBRATE_SWEEP_H
#define CALIBRATE_SWEEP_H

#include "run/plan.h"
#include "run/timing.h"

typedef struct sweep_request {
    const task *job;
    const char *name;   /* of the curve, within its task */
    measurement row;    /* all but the size, the time and the spread */
    int64_t unit_bytes; /* each size is rounded down to a multiple of this; 0 for a float's */
    experiment what;
} sweep_request;

/* All of `everyone` call it, and its rank 0 is the run's. `group` does the timing, and is NULL on
 * the other ranks. Returns the rate at the largest size, or NaN if the time ran out before it. */
double sweep_sizes(session *run, team *everyone, team *group, const sweep_request *request);

#endif
