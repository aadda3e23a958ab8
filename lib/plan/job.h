/* A caller's job: checking it, filling in its defaults, and correcting it by measured steps. */
#ifndef LIB_PLAN_JOB_H
#define LIB_PLAN_JOB_H

#include "models/training/job.h"
#include "runs.h"

/* Leaves `settings.order` NULL, since the caller's string may not last. */
model_status job_import(const model_system *system, const model_transformer *model,
                        const model_job *callers, training_job *job, model_error *error);

run_context job_context(const training_job *job);

/* Updates the errors by one of `count` measured steps. */
void observe_step(posterior *errors, const run_residual *run, size_t count);

#endif
