/* The result of `check`: a verdict on some timings, and the faults that would explain them. */
#ifndef MEASURE_DIAGNOSIS_H
#define MEASURE_DIAGNOSIS_H

#include "measure/check/faults.h"

typedef struct diagnosis {
    verdict judged; /* healthy or degraded, overall and for each curve */
    cause *causes;  /* the likeliest first; faults that explain little are left out */
    size_t cause_count;
} diagnosis;

/* Judges the timings, and ranks the known faults by how well they explain any slow curve. A mild
 * slowdown also counts as degraded if a fault with no continuous parameter, such as NVLS off,
 * explains half of it. Without `tries_all_faults` it tries only those faults, which is quicker. */
diagnosis diagnose(const model_system *system, sample_set timings, bool tries_all_faults);
void diagnosis_free(diagnosis *self);

/* For the timings of a report: marks the curves whose files state a fault as degraded, puts those
 * causes first, and drops the causes that the debug lines rule out. */
void diagnosis_add_stated(diagnosis *self, const model_system *system);

/* Whether the files of a curve's run state a fault, and the curve's peak bears it out. */
bool has_stated_fault(const model_system *system, const sample *peak);

#endif
