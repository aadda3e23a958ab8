/* From a deployment's layout to what a caller is told of it. */
#ifndef LIB_SERVE_EVALUATE_H
#define LIB_SERVE_EVALUATE_H

#include "models/serving/load.h"

/* Why the engine would refuse a layout; NULL if it would not. */
const char *engine_broken_rule(const service *job, pool_layout layout);

/* How many replicas `gpus` accelerators hold, if no stage straddles more domains than it must. */
int replicas_that_fit(const service *job, pool_layout layout, int gpus);

/* Gives the fields that are open the values that model_serving_predict() takes for them. */
model_status deployment_complete(const service *job, deployment_layout *layout, model_error *error);

/* Builds and predicts a complete layout. Fails if the system cannot run one of its calls. */
model_status deployment_evaluate(const service *job, const deployment_layout *layout,
                                 deployment *built, model_serving *serving, model_error *error);

#endif
