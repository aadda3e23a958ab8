/* Tries every deployment that agrees with what is given, and keeps the best. */
#ifndef LIB_SERVE_SEARCH_H
#define LIB_SERVE_SEARCH_H

#include "import.h"

typedef struct ranked_deployment {
    pool_layout decode;
    pool_layout prefill; /* 0 replicas if the pools are shared */
    model_serving serving;
} ranked_deployment;

struct model_serving_plan {
    service job;
    size_t searched;
    size_t count;
    ranked_deployment ranked[MODEL_MAX_LAYOUTS]; /* the best first */
};

/* Fills a plan that has only its `job`. */
model_status search_deployments(model_serving_plan *plan, const open_deployment *given,
                                model_error *error);

#endif
