/* Prepares timings to be compared with a system: leaves out those that say nothing of it, places
 * their ranks on its nodes, and applies the settings that they ran with. */
#ifndef MEASURE_SAMPLE_SET_H
#define MEASURE_SAMPLE_SET_H

#include "measure/check/samples.h"

typedef struct sample_set {
    sample_span all;         /* sorted by curve: the collectives, and then the links */
    sample_span collectives; /* NCCL, MPI and the like, which show the software's costs */
    sample_span links;       /* RDMA and CUDA copies, which show the links' rate and latency */
} sample_set;

/* Removes from `timings` those that it cannot use, with a warning; the result points into the rest.
 * Fails if a group does not fit the system or timings beat its line rate, since then it is the
 * wrong system. */
bool sample_set_select(sample_set *selected, const model_system *system, sample_list *timings,
                       model_error *error);

/* The same on a copy and without any message, to try a system out. The set is empty if the system
 * is the wrong one. The caller frees `all.items`. */
sample_set sample_set_try(const model_system *system, sample_span timings);

/* Makes the samples of a report expect what NCCL_ALGO, NCCL_PROTO and NCCL_NVLS_ENABLE allow, and
 * the cost of one thread that launches on several GPUs. It sorts them, and notes each in `found`.
 */
void expect_what_was_set(const model_system *system, sample_span samples, name_list *found);

/* Keeps only that run's timings, or all for NULL. */
bool sample_list_keep_run(sample_list *timings, const char *run, model_error *error);

/* Splits samples that are sorted by curve. */
sample_set sample_set_split(sample_span sorted);

#endif
