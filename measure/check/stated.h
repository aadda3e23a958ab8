/* What a run's settings and debug lines say about its timings. Where they disagree, timings win. */
#ifndef MEASURE_STATED_H
#define MEASURE_STATED_H

#include "measure/check/causes.h"
#include "measure/check/clues.h"

/* Makes the samples expect what NCCL_ALGO, NCCL_PROTO and NCCL_NVLS_ENABLE allow, and the cost of
 * one thread that launches on several GPUs. It sorts them. `found`, unless NULL, gets a note. */
void expect_what_was_set(const model_system *system, sample_span samples, name_list *found);

/* A curve's peak, on the system that it is compared with. */
typedef struct suspect {
    const model_system *system;
    const node_facts *node; /* may be NULL */
    bool knows_nics;        /* the system's count of NICs is no guess */
    const sample *peak;
    bool is_degraded; /* by its timings alone */
} suspect;

/* Finds the fault that the run's files state and that its peak bears out. */
bool stated_cause(const suspect *curve, cause *found);

/* Marks the curves that have a stated cause as degraded, and puts those causes first. Drops the
 * causes that the debug lines rule out. `cluster` needs no `peak` or `is_degraded`. */
void diagnosis_add_stated(diagnosis *self, suspect cluster);

#endif
