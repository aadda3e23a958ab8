/* A deployment under a closed loop: each client sends a new request when its last one ends. */
#ifndef MODELS_SERVING_LOAD_H
#define MODELS_SERVING_LOAD_H

#include "traffic.h"

typedef struct deployment {
    serving_pool decode;  /* it prefills too, unless there is a pool for that */
    serving_pool prefill; /* 0 replicas if there is none */
} deployment;

/* Mean times at one concurrency. */
typedef struct load {
    double ttft_s; /* only these two are corrected by the user's runs */
    double tpot_s;
    double running;       /* requests that decode at once, in one replica */
    double prefill_share; /* prefill steps for each decode step, in the same pool */
    bool prefill_adds;    /* they come on top of the decode steps, and do not replace them */
    double balance;       /* with separate pools: prefill GPUs that would feed one decode GPU */
    step_cost decode;
    step_cost prefill;
    serving_call transfer; /* with separate pools */
} load;

static inline bool has_separate_pools(const deployment *self)
{
    return self->prefill.layout.replicas > 0;
}

/* The time from one prompt to the next, in a replica that only prefills and has a queue. */
double prompt_interval_s(const serving_pool *self);

/* The time of one prompt, while `ranks` of the pool's `dp` have one each. Also gives its step. */
double prefill_alone_s(const serving_pool *self, double ranks, step_cost *step);

void predict_load(const deployment *self, int concurrency, load *result);

#endif
