/* Independent jobs, shared among the processor's cores. */
#ifndef CALIBRATE_PARALLEL_H
#define CALIBRATE_PARALLEL_H

#include <stddef.h>

typedef void parallel_job(size_t index, void *context);

/* Returns when `job` has run for every index below `count`. */
void parallel_run(size_t count, parallel_job *job, void *context);

#endif
