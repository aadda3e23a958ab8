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
    double score;     /* the residual, with a penalty for continuous parameters; lower wins */
} cause;

typedef struct diagnosis {
    verdict judged; /* healthy or degraded, overall and for each curve */
    cause *causes;  /* the likeliest first; faults that explain little are left out */
    size_t cause_count;
    double residual_without_fault; /* the mean residual on the healthy system */
} diagnosis;

/* Judges the timings, and ranks the known faults by how well they explain any slow curve. A mild
 * slowdown also counts as degraded if a fault with no continuous parameter, such as NVLS off,
 * explains half of it. Without `tries_all_faults` it tries only those faults, which is quicker. */
diagnosis diagnose(const model_system *system, sample_set timings, bool tries_all_faults);
void diagnosis_free(diagnosis *self);

#endif
