/* Correcting a job's predictions by steps that its user has measured. */
#ifndef LIB_PLAN_CORRECTIONS_H
#define LIB_PLAN_CORRECTIONS_H

#include "models/training/job.h"
#include "runs.h"

run_context job_context(const training_job *job);

/* Updates the errors by one of `count` measured steps. */
void observe_step(posterior *errors, const run_residual *run, size_t count);

/* Sets the job's errors, corrections, rates and evidence, from `settings.measured` if it has any.
 */
void job_apply_measured(training_job *job);

#endif
