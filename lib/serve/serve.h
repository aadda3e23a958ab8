/* What the files behind the public functions for serving share. */
#ifndef LIB_SERVE_SERVE_H
#define LIB_SERVE_SERVE_H

#include "planner.h"

/* These check a caller's input, and fill in the service's defaults. A deployment may be NULL. */
model_status service_import(const model_system *system, const model_transformer *model,
                            const model_service *callers, service *job, model_error *error);
model_status deployment_import(const service *job, const model_deployment *callers,
                               deployment_layout *given, model_error *error);

/* As model_serving_predict(), for a service that is already checked. */
model_status deployment_predict(const service *job, const model_deployment *callers,
                                deployment *built, model_error *error);

/* How many replicas `gpus` accelerators hold, if no stage straddles more domains than it must. */
int replicas_that_fit(const service *job, pool_layout layout, int gpus);

/* Tries every deployment that agrees with what is given, and keeps the best. */
model_status search_deployments(const service *job, const deployment_layout *given, ranking *found,
                                model_error *error);

#endif
