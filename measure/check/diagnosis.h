/* The result of `check`: a verdict on some timings, and the faults that would explain them. */
#ifndef MEASURE_DIAGNOSIS_H
#define MEASURE_DIAGNOSIS_H

#include "measure/check/causes.h"

/* Judges the timings, and ranks the known faults by how well they explain any slow curve. A mild
 * slowdown also counts as degraded if a fault with no continuous parameter, such as NVLS off,
 * explains half of it. Without `tries_all_faults` it tries only those faults, which is quicker. */
diagnosis diagnose(const model_system *system, sample_set timings, bool tries_all_faults);
void diagnosis_free(diagnosis *self);

#endif
