/* What a run's settings and debug lines say about its timings. Where they disagree, timings win. */
#ifndef MEASURE_STATED_H
#define MEASURE_STATED_H

#include "measure/check/clues.h"
#include "measure/check/diagnosis.h"

/* Makes the samples expect what NCCL_ALGO, NCCL_PROTO and NCCL_NVLS_ENABLE allow, and the cost of
 * one thread that launches on several GPUs. It sorts them. `found` gets a note of each. */
void expect_what_was_set(const model_system *system, sample_span samples, name_list *found);

/* Whether the files of a curve's run state a fault, and the curve's peak bears it out. */
bool has_stated_fault(const model_system *system, const sample *peak);

/* Marks the curves that have a stated fault as degraded, and puts those causes first. Drops the
 * causes that the debug lines rule out. */
void diagnosis_add_stated(diagnosis *self, const model_system *system);

#endif
