/* A verdict with the list of faults that would explain it. */
#ifndef MEASURE_CAUSES_H
#define MEASURE_CAUSES_H

#include "measure/check/faults.h"
#include "measure/check/verdict.h"

/* A known fault, with its parameters fitted to the timings. */
typedef struct cause {
    const fault *what;
    char detail[512]; /* "network.nics 2, not 8", or the line that states it */
    double residual; /* the mean of |log(measured / predicted)| with the fault; NaN if not fitted */
    double score;    /* the residual, with a penalty for continuous parameters; lower wins */
} cause;

/* The scores of causes that are seen, which come before any that is fitted. */
enum {
    SCORE_NAMED_PART = -3,
    SCORE_STATED = -2,
    SCORE_COLLAPSE = -1
};

typedef struct diagnosis {
    verdict judged; /* healthy or degraded, overall and for each curve */
    cause *causes;  /* the likeliest first; faults that explain little are left out */
    size_t cause_count;
    double residual_without_fault; /* the mean residual on the healthy system */
} diagnosis;

/* Lists each fault once, with its best score. */
void diagnosis_add_cause(diagnosis *self, cause found);
void diagnosis_sort_causes(diagnosis *self);

#endif
