/* Finds the causes of slow timings: in their shape, in the files, or by simulating each fault. */
#ifndef MEASURE_DIAGNOSIS_H
#define MEASURE_DIAGNOSIS_H

#include "measure/check/verdict.h"

/* Judges the timings, and ranks the known faults by how well they explain any slow curve. A mild
 * slowdown also counts as degraded if a fault with no continuous parameter, such as NVLS off,
 * explains half of it. Without `tries_all_faults` it tries only those faults, which is quicker. */
verdict diagnose(const model_system *system, sample_set timings, bool tries_all_faults);

/* For the timings of a report: marks the curves whose files state a fault as degraded, puts those
 * causes first, and drops the causes that the debug lines rule out. */
void add_stated_faults(verdict *self, const model_system *system);

/* Whether the files of a curve's run state a fault, and the curve's peak bears it out. */
bool has_stated_fault(const model_system *system, const sample *peak);

#endif
