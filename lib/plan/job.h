/* Copying in a caller's job and layout, checking their ranges, and filling in defaults. */
#ifndef LIB_PLAN_JOB_H
#define LIB_PLAN_JOB_H

#include "models/training/job.h"

/* Leaves `settings.order` NULL, since the caller's string may not last. order_text() writes it. */
model_status job_import(const model_system *system, const model_transformer *model,
                        const model_job *callers, training_job *job, model_error *error);

enum {
    ORDER_TEXT_BYTES = sizeof "tp-cp-ep-dp-pp"
};

void order_text(const training_job *job, char text[ORDER_TEXT_BYTES]);

/* `callers` may be NULL, which leaves every field at 0. */
model_status layout_import(const model_layout *callers, model_layout *layout, model_error *error);

#endif
