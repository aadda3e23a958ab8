/* Predicting the step of one layout. */
#ifndef LIB_PLAN_EVALUATE_H
#define LIB_PLAN_EVALUATE_H

#include "models/training/step.h"

/* A step and its intermediate results. It points into itself, so it cannot be copied. */
typedef struct evaluation {
    device_mesh mesh;
    part_costs costs;
    stage_list split;
    collective_totals totals;
    model_step step;
} evaluation;

/* `layout` is checked and has every field set. Fails if the system cannot run one of its calls. */
model_status evaluate(const training_job *job, const model_layout *layout, evaluation *result,
                      model_error *error);

/* As model_step_predict(), for a job that is already checked and a whole model_step. */
model_status predict_given(const training_job *job, const model_layout *callers, model_step *step,
                           model_error *error);

#endif
