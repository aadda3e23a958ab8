/* Checks a caller's service and deployment. */
#ifndef LIB_SERVE_IMPORT_H
#define LIB_SERVE_IMPORT_H

#include "models/serving/pool.h"
#include "runs.h"

/* What a caller gives of one pool's layout, with zeros for what is open. */
typedef struct open_layout {
    int tp;
    int pp;
    int ep;
    model_toggle attention_dp;
    int replicas;
} open_layout;

typedef struct open_deployment {
    open_layout decode;
    open_layout prefill;
    model_pools pools; /* never AUTO */
} open_deployment;

model_status service_import(const model_system *system, const model_transformer *model,
                            const model_service *callers, service *job, model_error *error);

run_context service_context(const service *job);

/* `callers` may be NULL. */
model_status deployment_import(const service *job, const model_deployment *callers,
                               open_deployment *given, model_error *error);

#endif
