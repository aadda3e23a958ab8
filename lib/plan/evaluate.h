/* One layout's step, with all that was worked out on the way. */
#ifndef LIB_PLAN_EVALUATE_H
#define LIB_PLAN_EVALUATE_H

#include "models/training/step.h"

/* It points into itself, so it cannot be copied. */
typedef struct evaluation {
    device_mesh mesh;
    part_costs costs;
    stage_list split;
    ledger book;
    model_step step;
} evaluation;

/* `layout` keeps the rules and has nothing open. */
model_status evaluate(const training_job *job, const model_layout *layout, evaluation *result,
                      model_error *error);

#endif
