#include "traffic.h"

#include "models/arithmetic.h"
#include "models/collective/routing.h"
#include "models/transformer/operations.h"

#include <math.h>

static int64_t whole_bytes(double bytes)
{
    return (int64_t)ceil(min(bytes, (double)MODEL_MAX_BYTES));
}

static void predict(const service *job, serving_call *call)
{
    call->prediction = (model_prediction)MODEL_PREDICTION_INIT;
    if (job->predict(job->system, &call->query, &call->prediction) != MODEL_OK)
        call->prediction.time_s = INFINITY;
}

/* A call among the `tp` ranks of a stage. Those of the other stages and replicas run beside it. */
static model_query stage_query(const serving_pool *self, model_op op, double bytes)
{
    return (model_query){
        .size = sizeof(model_query),
        .op = op,
        .ranks = self->layout.tp,
        .bytes = whole_bytes(bytes),
        .siblings = self->layout.pp * self->layout.replicas,
        .launch = MODEL_LAUNCH_GRAPH, /* where there is no graph, the step counts its launches */
    };
}

static serving_call make_call(const serving_pool *self, const char *purpose,
                              model_dimension dimension, double count, model_query query)
{
    serving_call call = {purpose, dimension, count, query, {0}};
    predict(self->job, &call);
    return call;
}

/* Two sums in each layer and one after the embedding. Experts need nothing more, since every rank
 * already has every token. */
static void add_tensor_calls(const serving_pool *self, step_batch batch, step_cost *cost)
{
    const architecture *model = self->job->model;
    model_query sum =
        stage_query(self, MODEL_ALL_REDUCE, 2 * replica_tokens(batch) * model->hidden);
    sum.kernel = (model_kernel)self->job->engine->all_reduce;
    model_query gather =
        stage_query(self, MODEL_ALL_GATHER, 2 * max(batch.decodes, 1) * model->vocabulary);
    cost->calls[cost->call_count++] =
        make_call(self, "sum activations", MODEL_DIMENSION_TP, 2 * model->layers + 1, sum);
    cost->calls[cost->call_count++] =
        make_call(self, "gather logits", MODEL_DIMENSION_TP, 1, gather);
}

/* Replaces the two calls of `best` with these, if these are quicker. */
static void offer_exchange(const serving_pool *self, model_query out, model_query back,
                           serving_call best[2])
{
    int layers = self->job->routed_layers;
    serving_call there = make_call(self, "send tokens to experts", MODEL_DIMENSION_EP, layers, out);
    serving_call home = make_call(self, "return their results", MODEL_DIMENSION_EP, layers, back);
    if (!best[0].purpose || there.prediction.time_s + home.prediction.time_s <
                                best[0].prediction.time_s + best[1].prediction.time_s) {
        best[0] = there;
        best[1] = home;
    }
}

static model_query routing_query(const serving_pool *self, step_batch batch, model_op op)
{
    const service *job = self->job;
    bool is_fp8 = op == MODEL_DISPATCH && job->settings.weights != MODEL_WEIGHTS_BF16;
    model_datatype datatype = is_fp8 ? MODEL_DATATYPE_FP8 : MODEL_DATATYPE_BF16;
    double copies = rank_tokens(self, batch) * job->model->experts_per_token;
    model_query query =
        stage_query(self, op, copies * (double)token_bytes(datatype, job->model->hidden));
    /* Only the low-latency kernel runs in a decode step's graph. */
    query.kernel = batch.prompt_tokens > 0 ? MODEL_KERNEL_THROUGHPUT : MODEL_KERNEL_LOW_LATENCY;
    query.datatype = datatype;
    query.hidden = job->model->hidden;
    query.experts = self->experts * self->layout.ep;
    query.top_k = job->model->experts_per_token;
    query.max_nodes = max_routed_nodes(job->model, divide_up(self->layout.tp, job->per_node));
    return query;
}

/* With data-parallel attention, the ranks meet in each layer of experts. They gather all tokens,
 * or, if each has whole experts and it is quicker, send a token only where it is routed. */
static void add_expert_calls(const serving_pool *self, step_batch batch, step_cost *cost)
{
    serving_call *best = &cost->calls[cost->call_count];
    cost->call_count += 2;
    best->purpose = NULL;
    double bytes = 2 * replica_tokens(batch) * self->job->model->hidden;
    offer_exchange(self, stage_query(self, MODEL_ALL_GATHER, bytes),
                   stage_query(self, MODEL_REDUCE_SCATTER, bytes), best);
    if (self->layout.ep == self->layout.tp)
        offer_exchange(self, routing_query(self, batch, MODEL_DISPATCH),
                       routing_query(self, batch, MODEL_COMBINE), best);
}

static void add_pipeline_call(const serving_pool *self, step_batch batch, step_cost *cost)
{
    const service *job = self->job;
    double bytes = 2 * rank_tokens(self, batch) * job->model->hidden * job->engine->stage_tensors;
    model_query send = stage_query(self, MODEL_SENDRECV, bytes);
    send.ranks = self->layout.pp;
    send.stride = self->layout.tp;
    send.siblings = self->layout.tp * self->layout.replicas;
    send.ranks_per_domain = MODEL_MAX_RANKS; /* any cap asks for the fewest domains */
    send.launch = MODEL_LAUNCH_EAGER;
    cost->calls[cost->call_count++] =
        make_call(self, "send to the next stage", MODEL_DIMENSION_PP, self->layout.pp - 1, send);
}

void cost_step(const serving_pool *self, step_batch batch, step_cost *cost)
{
    cost->call_count = 0;
    if (self->attention_tp > 1)
        add_tensor_calls(self, batch, cost);
    if (self->dp > 1 && self->job->routed_layers)
        add_expert_calls(self, batch, cost);
    if (self->layout.pp > 1)
        add_pipeline_call(self, batch, cost);
    cost->traffic_s = 0;
    for (int i = 0; i < cost->call_count; i++)
        cost->traffic_s += cost->calls[i].count * cost->calls[i].prediction.time_s;
    cost->time_s = serving_step_s(self, batch, cost->traffic_s);
}

/* Each decode rank gets what it keeps, copies included. The pool that spreads a request over fewer
 * ranks sets the number of streams. They cross the network unless one domain holds both pools. */
serving_call cache_transfer(const serving_pool *prefill, const serving_pool *decode)
{
    const service *job = decode->job;
    double bytes = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        bytes += job->layers_of[kind] * decode->attention_tp *
                 layer_cache_bytes(decode, kind, job->settings.input_tokens);
    int streams = min_int(prefill->attention_tp * prefill->layout.pp,
                          decode->attention_tp * decode->layout.pp);
    bool crosses = job->settings.gpus > job->per_domain;
    model_query send = {
        .size = sizeof(model_query),
        .op = MODEL_P2P,
        .ranks = 2,
        .bytes = whole_bytes(bytes / streams),
        .nodes = crosses ? 2 : 0,
        .ranks_per_domain = crosses,
        .siblings = min_int(streams, job->per_node),
    };
    return make_call(decode, "send a request's cache", MODEL_DIMENSION_DP, streams, send);
}
