/* The collectives of a serving step, and the transfer of a cache between pools. */
#ifndef MODELS_SERVING_TRAFFIC_H
#define MODELS_SERVING_TRAFFIC_H

#include "step.h"

enum {
    MAX_STEP_CALLS = 4
};

typedef struct serving_call {
    const char *purpose;
    model_dimension dimension;
    double count; /* in a step */
    model_query query;
    model_prediction prediction; /* of one call; its time is infinite if the system refuses it */
} serving_call;

typedef struct step_cost {
    double time_s; /* with the traffic, none of which is hidden */
    double traffic_s;
    int call_count;
    serving_call calls[MAX_STEP_CALLS];
} step_cost;

void cost_step(const serving_pool *self, step_batch batch, step_cost *cost);

/* Sends one request's cache, as `count` equal streams that run side by side. */
serving_call cache_transfer(const serving_pool *prefill, const serving_pool *decode);

#endif
