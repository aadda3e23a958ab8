/* A checked service on a system, and its pools. A pool is some replicas of the model, all with one
 * layout. */
#ifndef MODELS_SERVING_POOL_H
#define MODELS_SERVING_POOL_H

#include "models/collective/description.h"
#include "models/transformer/operations.h"
#include "models/transformer/roofline.h"

/* How a matrix is stored, and how fast it multiplies. */
typedef struct weight_format {
    double bytes; /* of one weight, with its share of the scales */
    double s_per_flop;
} weight_format;

/* Everything that is the same for all deployments of a service. */
typedef struct service {
    model_service settings; /* the caller's, with the defaults filled in */
    const architecture *model;
    const model_system *system;
    model_status (*predict)(const model_system *, const model_query *, model_prediction *);
    const accelerator_description *accelerator;
    const engine_description *engine;
    int per_node;   /* accelerators in a node */
    int per_domain; /* accelerators in the largest scale-up (NVLink) domain */

    /* service_prepare() works these out from the members above. */
    int layers_of[LAYER_KINDS];
    int routed_layers;
    kernel_rates rates;        /* with no fixed cost, since a step counts its kernels apart */
    weight_format unquantized; /* of the embedding, the head and the routers */
    weight_format attention;
    weight_format mlp;
    double cache_value_bytes;
    double kernels; /* that a step launches, over all layers */

    /* What the user's own runs say. */
    double tpot_scale; /* measured over predicted */
    double ttft_scale;
    double correlation; /* of their errors with this service's */
    int timed_gpus[2]; /* the most in a run of this very service: with shared pools, and separate */
} service;

/* In what a caller gives, a field that is open is 0. */
typedef struct pool_layout {
    int tp;
    int pp;
    int ep;
    model_toggle attention_dp;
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

void service_prepare(service *job);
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

/* By how much a rank misses its memory limit, with one request of this length; 0 if it fits. */
static inline double pool_excess_bytes(const serving_pool *self, double tokens)
{
    return max(request_cache_bytes(self, tokens) - self->cache_bytes, 0);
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
