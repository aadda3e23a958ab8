/* Serving a model. A deployment has one or two pools, and a pool is some replicas of the model, all
 * with one layout. Its load is a closed loop: a client sends a request when its last ends. */
#ifndef MODELS_SERVING_SERVING_H
#define MODELS_SERVING_SERVING_H

#include "models/collective/description.h"
#include "models/transformer/roofline.h"

/* How a matrix is stored, and how fast it multiplies. */
typedef struct weight_format {
    double bytes; /* of one weight, with its share of the scales */
    double s_per_flop;
} weight_format;

/* A checked service on a system: all that is the same for its deployments. */
typedef struct service {
    model_service settings; /* the caller's, with the defaults filled in */
    const architecture *model;
    const model_system *system;
    model_status (*predict)(const model_system *, const model_query *, model_prediction *);
    const accelerator_description *accelerator;
    const engine_description *engine;
    int per_node;   /* accelerators in a node */
    int per_domain; /* accelerators in the largest scale-up (NVLink) domain */
    bool links_are_timed;

    /* service_prepare() works these out from the members above. */
    kernel_rates rates;        /* with no fixed cost, since a step counts its kernels apart */
    weight_format unquantized; /* of the embedding, the head and the routers */
    weight_format attention;
    weight_format mlp;
    double mean_context;  /* the tokens that a request has while it decodes */
    double prompt_chunks; /* the steps over which one prompt is spread */
    double kernels;       /* that a step launches, over all layers */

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

typedef struct deployment_layout {
    pool_layout decode;  /* it prefills too, unless there is a pool for that */
    pool_layout prefill; /* all 0 if there is none */
    model_pools pools;   /* never AUTO */
    int concurrency;     /* 0 for the most that meets the targets */
} deployment_layout;

typedef struct step_batch {
    double decodes;       /* requests that each get one token, over the whole replica */
    double prompt_tokens; /* on each rank that prefills */
    double prefill_ranks; /* those ranks, of the pool's `dp` */
} step_batch;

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

    /* When it only prefills, and has a queue. */
    step_batch full_batch;
    double full_batch_prompts; /* in all the stages of a replica */
    double prompt_interval_s;  /* from one prompt to the next, in a replica */
} serving_pool;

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
    serving_call calls[3]; /* two for TP or EP, and one for PP */
} step_cost;

typedef struct deployment {
    const service *job;
    serving_pool decode;
    serving_pool prefill;
    step_cost decode_step;
    step_cost prefill_step;
    serving_call transfer; /* of a request's cache, with separate pools */
    double running;        /* requests that decode at once, in one replica */
    double prefill_share;  /* prefill steps for each decode step, in the same pool */
    model_serving result;
} deployment;

void service_prepare(service *job);
void pool_build(const service *job, pool_layout layout, serving_pool *built);

/* What a rank keeps of a request that has this many tokens, in one layer of this kind. */
double layer_cache_bytes(const serving_pool *self, int kind, double tokens);

/* The same over all the layers of the fullest rank. */
double request_cache_bytes(const serving_pool *self, double tokens);

/* The requests of this length that one replica has room for. */
double requests_that_fit(const serving_pool *self, double tokens);

/* The time of a step whose collectives take `traffic_s`. */
double serving_step_s(const serving_pool *self, step_batch batch, double traffic_s);

void cost_step(const serving_pool *self, step_batch batch, step_cost *cost);

/* Sends one request's cache, as `count` equal streams that run side by side. */
serving_call cache_transfer(const serving_pool *prefill, const serving_pool *decode);

/* The time of one prompt, while `ranks` of the pool's `dp` have one each. Also gives its step. */
double prefill_alone_s(const serving_pool *self, double ranks, step_cost *step);

/* Sets the steps, and the result's concurrency, times, throughput and miss of the targets. */
void predict_load(deployment *self, int concurrency);

/* Builds and predicts a layout with no open field. Returns the first call that the system cannot
 * run, or NULL. */
const model_query *deployment_evaluate(const service *job, const deployment_layout *layout,
                                       deployment *self);

/* Why the engine would refuse a layout; NULL if it would not. */
const char *engine_broken_rule(const service *job, pool_layout layout);

static inline int replica_gpus(pool_layout layout)
{
    return layout.tp * layout.pp;
}

/* By how much a rank misses its memory limit, with one request of this length; 0 if it fits. */
static inline double pool_excess_bytes(const serving_pool *self, double tokens)
{
    return max(request_cache_bytes(self, tokens) - self->cache_bytes, 0);
}

#endif
