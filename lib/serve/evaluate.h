/* From a deployment to what a caller is told of it. */
#ifndef LIB_SERVE_EVALUATE_H
#define LIB_SERVE_EVALUATE_H

#include "import.h"
#include "models/serving/load.h"

/* `prefill` has 0 replicas if the pools are shared. */
void deployment_build(const service *job, pool_layout decode, pool_layout prefill,
                      deployment *built);

/* By how much a rank misses its memory limit, with one request of this length; 0 if it fits. */
double pool_excess_bytes(const serving_pool *self, double tokens);

/* Predicts it at the service's concurrency or, without one, at the most that meets the targets.
 * Fails if the system cannot run one of its calls. */
model_status deployment_evaluate(const deployment *self, model_serving *serving,
                                 model_error *error);

/* Gives the deployment that model_serving_predict() makes of the fields that are open. */
model_status deployment_complete(const service *job, open_deployment given, deployment *built,
                                 model_error *error);

#endif
