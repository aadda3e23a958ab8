/* One forward pass of a batch through all the stages of a replica, and its collectives. */
#include "serving.h"

#include <string.h>

/* A GEMM works on tiles, so each expert's tokens are padded by about this many. */
static const double TILE_PADDING = 12;
/* Decode attention pads the query heads that share one key to this many rows. */
static const double QUERY_ROWS = 16;

/* The requests that decode on the busiest rank. */
static double rank_decodes(const serving_pool *self, step_batch batch)
{
    return batch.decodes > self->dp ? batch.decodes / self->dp : batch.decodes > 0;
}

static double rank_tokens(const serving_pool *self, step_batch batch)
{
    return rank_decodes(self, batch) + batch.prompt_tokens;
}

static double replica_tokens(step_batch batch)
{
    return batch.decodes + batch.prompt_tokens * batch.prefill_ranks;
}

/* A roofline with a rounded knee, since no kernel overlaps its reads and its arithmetic fully. */
static double roofline_s(double memory_s, double arithmetic_s)
{
    return sqrt(memory_s * memory_s + arithmetic_s * arithmetic_s);
}

static double matrix_s(const service *job, weight_format format, double weights, double tokens)
{
    return weights *
           roofline_s(format.bytes * job->rates.s_per_byte, 2 * tokens * format.s_per_flop);
}

/* The keys that a decoding request reads, in a layer of this kind that is not linear. */
static double attended_tokens(const architecture *model, int kind, double tokens)
{
    return kind & LAYER_LOCAL && model->window < tokens ? model->window : tokens;
}

/* Every rank keeps the whole of a latent cache. A recurrent state is in FP32, beside the 16-bit
 * inputs that its convolution still needs. */
double layer_cache_bytes(const serving_pool *self, int kind, double tokens)
{
    const architecture *model = self->job->model;
    int tp = self->attention_tp;
    if (kind & LAYER_LINEAR)
        return 4 * linear_state_values(model, tp) +
               2 * (model->linear.convolution - 1) * linear_qkv_width(model, tp);
    int values = model->kv_rank
                     ? model->kv_rank + model->rotary_width
                     : kv_heads_on_rank(model, tp) * (model->key_width + model->value_width);
    return attended_tokens(model, kind, tokens) * values *
           (self->job->settings.kv_cache == MODEL_KV_CACHE_FP8 ? 1 : 2);
}

/* Each decoding request reads its whole cache. Latent attention works on the latent vector itself,
 * so its heads are that wide. A recurrent state is written back too. */
static double decode_attention_s(const serving_pool *self, int kind)
{
    const service *job = self->job;
    const architecture *model = job->model;
    double read_s = layer_cache_bytes(self, kind, job->mean_context) * job->rates.s_per_byte /
                    job->engine->cache_efficiency;
    if (kind & LAYER_LINEAR)
        return 2 * read_s;
    double kv_heads = model->kv_rank ? 1 : kv_heads_on_rank(model, self->attention_tp);
    double rows = max(heads_on_rank(model, self->attention_tp), QUERY_ROWS * kv_heads);
    double widths = model->kv_rank ? 2 * model->kv_rank + model->rotary_width
                                   : model->key_width + model->value_width;
    double flops = 2 * rows * widths * attended_tokens(model, kind, job->mean_context);
    return roofline_s(read_s, flops * job->rates.attention_s_per_flop);
}

static double prefill_attention_s(const serving_pool *self, int kind, double tokens)
{
    const service *job = self->job;
    const architecture *model = job->model;
    if (kind & LAYER_LINEAR)
        return linear_attention_s(&job->rates, model, tokens, self->attention_tp);
    return flash_attention_s(&job->rates, tokens * heads_on_rank(model, self->attention_tp),
                             keys_per_query(model, kind, job->settings.input_tokens),
                             model->key_width + model->value_width);
}

/* A layer without its routed experts. */
static double layer_s(const serving_pool *self, int kind, step_batch batch)
{
    const service *job = self->job;
    const architecture *model = job->model;
    double tokens = rank_tokens(self, batch);
    double width = kind & LAYER_ROUTED ? model->shared_width : model->mlp_width;
    double elementwise_bytes =
        2.0 * (NORM_BYTES + RESIDUAL_BYTES) * model->hidden +
        2.0 * ROTARY_BYTES * heads_on_rank(model, self->attention_tp) * model->key_width +
        2.0 * activation_bytes(model) * width / self->attention_tp;
    double time_s = matrix_s(job, job->attention, self->attention_weights[kind], tokens) +
                    matrix_s(job, job->mlp, self->mlp_weights[kind], tokens) +
                    tokens * elementwise_bytes * job->rates.s_per_byte;
    if (batch.decodes > 0)
        time_s += rank_decodes(self, batch) * decode_attention_s(self, kind);
    if (batch.prompt_tokens > 0)
        time_s += prefill_attention_s(self, kind, batch.prompt_tokens);
    return time_s;
}

/* The chance that some token is routed to a given expert. With even routing it is 1 - (1 - k/E)^n.
 * Experts differ in popularity, taken as a gamma distribution, so fewer are touched. */
static double touched_share(const service *job, double tokens)
{
    double missed = 1 - (double)job->model->experts_per_token / job->model->experts;
    double variance = max(job->engine->expert_spread * job->engine->expert_spread, 1e-9);
    if (missed == 0)
        return 1;
    return 1 - missed * pow(1 - variance * (tokens - 1) * log(missed), -1 / variance);
}

/* The router and the routed experts of one layer, on the busiest of the `ep` sets of ranks. */
static double experts_s(const serving_pool *self, step_batch batch)
{
    const service *job = self->job;
    const architecture *model = job->model;
    /* The largest of n normal samples, for n up to a few hundred, in standard deviations. */
    double deviations = 0.75 * sqrt(2 * log(self->layout.ep));
    double share = touched_share(job, replica_tokens(batch));
    double touched = self->experts * share;
    touched = min(max(touched + deviations * sqrt(touched * (1 - share)), 1), self->experts);
    double tokens =
        replica_tokens(batch) * model->experts_per_token * self->experts / model->experts;
    double spread = tokens * job->engine->expert_spread;
    tokens += deviations * sqrt(tokens + spread * spread / self->experts);

    double read_s = touched * job->mlp.bytes * job->rates.s_per_byte;
    double arithmetic_s = 2 * (tokens + touched * TILE_PADDING) * job->mlp.s_per_flop /
                          job->engine->expert_efficiency;
    double width = (double)model->expert_width * self->layout.ep / self->layout.tp;
    double moved_bytes = 8.0 * model->hidden + 2 * activation_bytes(model) * width;
    double router_weights = (double)model->hidden * model->experts;
    return self->expert_weights * roofline_s(read_s, arithmetic_s) +
           tokens * moved_bytes * job->rates.s_per_byte +
           matrix_s(job, job->unquantized, router_weights, rank_tokens(self, batch));
}

double serving_step_s(const serving_pool *self, step_batch batch, double traffic_s)
{
    const service *job = self->job;
    const engine_description *engine = job->engine;
    double requests = rank_decodes(self, batch);
    double head_weights = table_weights(job->model, self->attention_tp);
    double host_s = (engine->step_s + log2(self->layout.tp) * engine->ranks_s) *
                    job->accelerator->serving.host_scale;
    double time_s = host_s + requests * engine->request_s + job->kernels * engine->kernel_s +
                    matrix_s(job, job->unquantized, head_weights, requests);
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (job->model->layers_of[kind])
            time_s += job->model->layers_of[kind] * layer_s(self, kind, batch);
    if (job->model->routed_layers)
        time_s += job->model->routed_layers * experts_s(self, batch);
    /* Decode steps replay a graph. With a prompt, the host launches each kernel, and may lag. */
    double launch_s = batch.prompt_tokens > 0 ? job->kernels * engine->launch_s : 0;
    return max(time_s + traffic_s, launch_s);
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

static serving_call make_call(const service *job, const char *purpose, model_dimension dimension,
                              double count, model_query query)
{
    query.bytes = query.bytes < MODEL_MAX_BYTES ? query.bytes : MODEL_MAX_BYTES;
    serving_call call = {purpose, dimension, count, query, MODEL_PREDICTION_INIT};
    if (job->predict(job->system, &call.query, &call.prediction) != MODEL_OK)
        call.prediction.time_s = INFINITY;
    return call;
}

/* Two sums in each layer and one after the embedding. Experts need nothing more, since every rank
 * already has every token. */
static void make_tensor_calls(const serving_pool *self, step_batch batch, serving_call calls[2])
{
    const service *job = self->job;
    const architecture *model = job->model;
    model_query sum =
        stage_query(self, MODEL_ALL_REDUCE, 2 * replica_tokens(batch) * model->hidden);
    sum.kernel = (model_kernel)job->engine->all_reduce;
    model_query gather =
        stage_query(self, MODEL_ALL_GATHER, 2 * max(batch.decodes, 1) * model->vocabulary);
    calls[0] = make_call(job, "sum activations", MODEL_DIMENSION_TP, 2 * model->layers + 1, sum);
    calls[1] = make_call(job, "gather logits", MODEL_DIMENSION_TP, 1, gather);
}

static model_query routing_query(const serving_pool *self, step_batch batch, model_op op)
{
    const service *job = self->job;
    model_query query = stage_query(self, op, 0);
    route_tokens(&query, job->model, rank_tokens(self, batch) * job->model->experts_per_token,
                 job->settings.weights != MODEL_WEIGHTS_BF16);
    /* Only the low-latency kernel runs in a decode step's graph. */
    query.kernel = batch.prompt_tokens > 0 ? MODEL_KERNEL_THROUGHPUT : MODEL_KERNEL_LOW_LATENCY;
    query.experts = self->experts * self->layout.ep; /* as if every rank had as many */
    query.max_nodes = max_routed_nodes(job->model, divide_up(self->layout.tp, job->per_node));
    return query;
}

/* Returns the time of the two calls. */
static double make_exchange(const service *job, model_query out, model_query back,
                            serving_call calls[2])
{
    int layers = job->model->routed_layers;
    calls[0] = make_call(job, "send tokens to experts", MODEL_DIMENSION_EP, layers, out);
    calls[1] = make_call(job, "return their results", MODEL_DIMENSION_EP, layers, back);
    return calls[0].prediction.time_s + calls[1].prediction.time_s;
}

/* With data-parallel attention, the ranks meet in each layer of experts. They gather all tokens,
 * or, if each has whole experts and it is quicker, send a token only where it is routed. */
static void make_expert_calls(const serving_pool *self, step_batch batch, serving_call calls[2])
{
    double bytes = 2 * replica_tokens(batch) * self->job->model->hidden;
    double gather_s = make_exchange(self->job, stage_query(self, MODEL_ALL_GATHER, bytes),
                                    stage_query(self, MODEL_REDUCE_SCATTER, bytes), calls);
    serving_call routed[2];
    if (self->layout.ep == self->layout.tp &&
        make_exchange(self->job, routing_query(self, batch, MODEL_DISPATCH),
                      routing_query(self, batch, MODEL_COMBINE), routed) < gather_s)
        memcpy(calls, routed, sizeof routed);
}

static serving_call pipeline_call(const serving_pool *self, step_batch batch)
{
    const service *job = self->job;
    double bytes = 2 * rank_tokens(self, batch) * job->model->hidden * job->engine->stage_tensors;
    model_query send = stage_query(self, MODEL_SENDRECV, bytes);
    send.ranks = self->layout.pp;
    send.stride = self->layout.tp;
    send.siblings = self->layout.tp * self->layout.replicas;
    send.ranks_per_domain = MODEL_MAX_RANKS; /* any cap asks for the fewest domains */
    send.launch = MODEL_LAUNCH_EAGER;
    return make_call(job, "send to the next stage", MODEL_DIMENSION_PP, self->layout.pp - 1, send);
}

void cost_step(const serving_pool *self, step_batch batch, step_cost *cost)
{
    bool exchanges = self->dp > 1 && self->job->model->routed_layers;
    cost->call_count = exchanges || self->attention_tp > 1 ? 2 : 0;
    if (exchanges)
        make_expert_calls(self, batch, cost->calls);
    else if (self->attention_tp > 1)
        make_tensor_calls(self, batch, cost->calls);
    if (self->layout.pp > 1)
        cost->calls[cost->call_count++] = pipeline_call(self, batch);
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
        bytes += job->model->layers_of[kind] * decode->attention_tp *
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
    return make_call(job, "send a request's cache", MODEL_DIMENSION_DP, streams, send);
}
