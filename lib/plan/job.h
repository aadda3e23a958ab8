/* Checking a caller's job and layout, and filling in their defaults. */
#ifndef LIB_PLAN_JOB_H
#define LIB_PLAN_JOB_H

#include "models/training/job.h"

/* The job's `order` is NULL afterwards: order_text() gives it. */
model_status job_import(const model_system *system, const model_transformer *model,
                        const model_job *callers, training_job *job, model_error *error);

enum {
    ORDER_TEXT_BYTES = 3 * DIMENSIONS
};

void order_text(const training_job *job, char text[ORDER_TEXT_BYTES]);

/* `callers` may be NULL, which leaves everything open. */
model_status layout_import(const model_layout *callers, model_layout *layout, model_error *error);

/* Checks the rules that the fields which are set can already break. */
model_status layout_check(const training_job *job, const model_layout *layout, model_error *error);

/* Sets each open degree but dp, and an open micro-batch, to 1. */
void layout_close_degrees(model_layout *layout);

/* Sets dp, sequence_parallel and cp_exchange in a layout whose tp, pp and cp are set and keep the
 * rules. An open exchange becomes a ring. Returns whether an all-to-all should be tried too. */
bool layout_complete(const training_job *job, model_layout *layout);

#endif
