/* Gathering weights and reducing gradients among the data-parallel replicas of a stage. */
#ifndef MODELS_TRAINING_DATA_PARALLEL_H
#define MODELS_TRAINING_DATA_PARALLEL_H

#include "pipeline.h"

/* Also adds FSDP's buffer copies to the step's compute. Returns the time for which the calls and
 * the copies hold up each micro-batch on each rank. */
double add_data_parallel_calls(const step_inputs *inputs, const pipeline_timing *timing,
                               model_step *step, collective_totals *totals);

#endif
