/* Checks a caller's service and deployment. */
#ifndef LIB_SERVE_IMPORT_H
#define LIB_SERVE_IMPORT_H

#include "models/serving/load.h"
#include "runs.h"

model_status service_import(const model_system *system, const model_transformer *model,
                            const model_service *callers, service *job, model_error *error);

run_context service_context(const service *job);

/* `callers` may be NULL. */
model_status deployment_import(const service *job, const model_deployment *callers,
                               deployment_layout *given, model_error *error);

#endif
