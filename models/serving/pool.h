/* A pool is some replicas of the model, all with one layout. This says what each rank holds. */
#ifndef MODELS_SERVING_POOL_H
#define MODELS_SERVING_POOL_H

#include "service.h"

typedef struct pool_layout {
    int tp;
    int pp;
    int ep;
    bool attention_dp;
    int replicas;
} pool_layout;

typedef struct serving_pool {
    const service *job;
    pool_layout layout;
    int attention_tp; /* the ranks that split attention, dense MLPs and the head */
    int dp;           /* the ranks of a stage that each have requests of their own */

    /* The weights on a rank, in one layer. */
    double attention_weights[LAYER_KINDS];
    double mlp_weights[LAYER_KINDS]; /* of the dense MLP, or of the shared experts */
    double expert_weights;           /* of one routed expert */
    int experts;                     /* on the rank that has most */

    /* Memory on the fullest rank. */
    double weights_bytes;
    double buffers_bytes;
    double cache_bytes;               /* what those two leave; negative if they do not fit */
    double cache_layers[LAYER_KINDS]; /* the layers whose cache it keeps */
} serving_pool;

void pool_build(const service *job, pool_layout layout, serving_pool *built);

/* What a rank keeps of a request that has this many tokens, in one layer of this kind. */
double layer_cache_bytes(const serving_pool *self, int kind, double tokens);

/* The same over all the layers of the fullest rank. */
double request_cache_bytes(const serving_pool *self, double tokens);

/* The requests of this length that one replica has room for. */
double requests_that_fit(const serving_pool *self, double tokens);

static inline int replica_gpus(pool_layout layout)
{
    return layout.tp * layout.pp;
}

/* A request's context while it decodes, on average. */
static inline double mean_context(const service *job)
{
    return job->settings.input_tokens + job->settings.output_tokens / 2.0;
}

/* The keys that a decoding request reads, in a layer of this kind that is not linear. */
static inline double attended_tokens(const architecture *model, int kind, double tokens)
{
    return kind & LAYER_LOCAL && model->window < tokens ? model->window : tokens;
}

#endif
