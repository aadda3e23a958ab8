/* A deployment under a closed loop: each client sends a new request when its last one ends. */
#ifndef MODELS_SERVING_LOAD_H
#define MODELS_SERVING_LOAD_H

#include "step.h"

typedef struct deployment_layout {
    pool_layout decode;  /* it prefills too, unless there is a pool for that */
    pool_layout prefill; /* all 0 if there is none */
    model_pools pools;   /* never AUTO */
    int concurrency;     /* 0 for the most that meets the targets */
} deployment_layout;

typedef struct deployment {
    serving_pool decode;
    serving_pool prefill;

    /* predict_load() sets those of the rest that apply, which start as 0. Times are means. */
    double ttft_s; /* only these two are corrected by the user's runs */
    double tpot_s;
    double running;       /* requests that decode at once, in one replica */
    double prefill_share; /* prefill steps for each decode step, in the same pool */
    double balance;       /* with separate pools: prefill GPUs that would feed one decode GPU */
    step_cost decode_step;
    step_cost prefill_step;
    serving_call transfer; /* with separate pools */
} deployment;

static inline bool has_separate_pools(const deployment *self)
{
    return self->prefill.layout.replicas > 0;
}

/* The time from one prompt to the next, in a replica that only prefills and has a queue. */
double prompt_interval_s(const serving_pool *self);

/* The time of one prompt, while `ranks` of the pool's `dp` have one each. Also gives its step. */
double prefill_alone_s(const serving_pool *self, double ranks, step_cost *step);

void predict_load(deployment *self, int concurrency);

#endif
