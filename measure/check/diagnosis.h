/* The result of `check`: a verdict on some timings, and the faults that would explain them. */
#ifndef MEASURE_DIAGNOSIS_H
#define MEASURE_DIAGNOSIS_H

#include "measure/check/faults.h"
#include "measure/check/verdict.h"

/* A known fault, with its parameters fitted to the timings. */
typedef struct cause {
    const fault *what;
    char detail[256]; /* "network.nics 2, not 8" */
    double residual;  /* the mean of |log(measured / predicted)| with the fault applied */
    double score;     /* that, with a penalty for continuous parameters; lower is likelier */
} cause;

typedef struct diagnosis {
    verdict judged;
    cause *causes; /* the likeliest first; faults that explain little are left out */
    size_t cause_count;
    double residual_without_fault;
} diagnosis;

/* Timings within verdict_reach()'s limits are still degraded if they are slow by just what a fault
 * with no continuous parameter would cost, such as NVLS off or half of the NICs. Without
 * `tries_all_faults`, only what decides that is tried, which is much quicker. */
diagnosis diagnose(const model_system *system, sample_set timings, bool tries_all_faults);
void diagnosis_free(diagnosis *self);

#endif
