/* Predicting the step of one layout. */
#ifndef LIB_PLAN_EVALUATE_H
#define LIB_PLAN_EVALUATE_H

#include "models/training/step.h"

/* A step with its stages. It points into itself, so it cannot be copied. */
typedef struct evaluation {
    training_step step;
    stage_list split;
} evaluation;

/* For a layout that a search has found, which has every field set. Returns `out`'s step. */
const training_step *evaluate(const training_job *job, const model_layout *layout, evaluation *out);

#endif
