/* The time and the peak memory of a whole training step. */
#ifndef MODELS_TRAINING_STEP_H
#define MODELS_TRAINING_STEP_H

#include "pipeline.h"

/* Sets the memory fields of `step`, for the rank that needs the most. */
void step_memory(const step_inputs *inputs, model_step *step);

/* Sets `totals`, and the time fields of `step`, which must be zero to begin with. */
void step_time(const step_inputs *inputs, const pipeline_timing *timing, model_step *step,
               collective_totals *totals);

#endif
