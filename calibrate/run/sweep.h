/* Times one benchmark at each size, within its share of the time budget, and records the rows. */
#ifndef CALIBRATE_SWEEP_H
#define CALIBRATE_SWEEP_H

#include "run/plan.h"
#include "run/timing.h"

typedef struct sweep_request {
    const task *job;
    const char *name;   /* the curve's name within its task */
    measurement row;    /* a template; the sweep fills in the size, time and spread */
    int64_t unit_bytes; /* sizes are rounded down to a multiple of this; 0 means a float */
    benchmark bench;
    bool is_essential; /* it may run far past its share of the budget to reach its largest size */
} sweep_request;

/* All ranks of `everyone` call it, and rank 0 records. `group` is the ranks that run the benchmark,
 * and is NULL on the rest. Returns bytes/s at the largest size, or NaN if time ran out. */
double sweep_sizes(session *run, team *everyone, team *group, const sweep_request *request);

#endif
