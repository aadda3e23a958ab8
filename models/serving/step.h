/* One forward pass of a batch through all the stages of a replica, and its collectives. */
#ifndef MODELS_SERVING_STEP_H
#define MODELS_SERVING_STEP_H

#include "pool.h"

enum {
    MAX_STEP_CALLS = 4
};

typedef struct step_batch {
    double decodes;       /* requests that each get one token, over the whole replica */
    double prompt_tokens; /* on each rank that prefills */
    double prefill_ranks; /* those ranks, of the pool's `dp` */
} step_batch;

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

/* The time of a step whose collectives take `traffic_s`. */
double serving_step_s(const serving_pool *self, step_batch batch, double traffic_s);

void cost_step(const serving_pool *self, step_batch batch, step_cost *cost);

/* Sends one request's cache, as `count` equal streams that run side by side. */
serving_call cache_transfer(const serving_pool *prefill, const serving_pool *decode);

#endif
