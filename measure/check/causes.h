/* Ranks the known faults by how well each explains some timings. */
#ifndef MEASURE_CAUSES_H
#define MEASURE_CAUSES_H

#include "measure/check/faults.h"
#include "measure/check/verdict.h"

typedef struct cause {
    const fault *what;
    char detail[256]; /* "network.nics 2, not 8" */
    double misfit;    /* the mean of |log(measured / predicted)| with the fault */
    double rank;      /* lower is likelier */
} cause;

typedef struct cause_list {
    cause *items; /* the likeliest first; the caller frees them */
    size_t count;
    double misfit_without; /* with no fault */
} cause_list;

/* The verdict by the limits, but also "degraded" where timings are slow by just what a definite
 * fault would cost, such as NVLS off or half of the NICs.
 *
 * `causes` may be NULL. They weigh every timing of the sweeps that have a slow curve, since a fault
 * must also leave the healthy curves alone. Faults that explain little are left out. */
verdict diagnose(const model_system *system, evidence timings, cause_list *causes);

#endif
