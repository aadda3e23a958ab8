/* The result of `check`: a verdict on some timings, and the faults that would explain them. */
#ifndef MEASURE_DIAGNOSIS_H
#define MEASURE_DIAGNOSIS_H

#include "measure/check/faults.h"

typedef struct diagnosis {
    verdict judged; /* healthy or degraded, overall and for each curve */
    cause *causes;  /* the likeliest first; faults that explain little are left out */
    size_t cause_count;
} diagnosis;

/* The scores of causes that are seen, which come before any that is fitted. */
enum {
    SCORE_NAMED_PART = -3,
    SCORE_STATED = -2,
    SCORE_COLLAPSE = -1
};

/* Judges the timings, and ranks the known faults by how well they explain any slow curve. A mild
 * slowdown also counts as degraded if a fault with no continuous parameter, such as NVLS off,
 * explains half of it. Without `tries_all_faults` it tries only those faults, which is quicker. */
diagnosis diagnose(const model_system *system, sample_set timings, bool tries_all_faults);
void diagnosis_free(diagnosis *self);

/* Marks a curve as degraded by a fault that was seen, with the detail that `format` gives. */
PRINTF_LIKE(5)
void diagnosis_blame(diagnosis *self, curve_verdict *curve, const char *fault_key, int score,
                     const char *format, ...);
void diagnosis_sort_causes(diagnosis *self);

#endif
