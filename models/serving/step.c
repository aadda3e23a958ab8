#include "step.h"

#include "models/arithmetic.h"
#include "models/transformer/operations.h"

#include <math.h>

/* A GEMM works on tiles, so each expert's tokens are padded by about this many. */
static const double TILE_PADDING = 12;
/* Decode attention pads the query heads that share one key to this many rows. */
static const double QUERY_ROWS = 16;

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

/* Each decoding request reads its whole cache. Latent attention works on the latent vector itself,
 * so its heads are that wide. A recurrent state is written back too. */
static double decode_attention_s(const serving_pool *self, int kind)
{
    const service *job = self->job;
    const architecture *model = job->model;
    double read_s = layer_cache_bytes(self, kind, mean_context(job)) * job->rates.s_per_byte /
                    job->engine->cache_efficiency;
    if (kind & LAYER_LINEAR)
        return 2 * read_s;
    double kv_heads = model->kv_rank ? 1 : kv_heads_on_rank(model, self->attention_tp);
    double rows = max(heads_on_rank(model, self->attention_tp), QUERY_ROWS * kv_heads);
    double widths = model->kv_rank ? 2 * model->kv_rank + model->rotary_width
                                   : model->key_width + model->value_width;
    double flops = 2 * rows * widths * attended_tokens(model, kind, mean_context(job));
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
    double head_weights = (double)job->model->hidden * job->model->vocabulary / self->attention_tp;
    double host_s = (engine->step_s + log2(self->layout.tp) * engine->ranks_s) *
                    job->accelerator->serving.host_scale;
    double time_s = host_s + requests * engine->request_s + job->kernels * engine->kernel_s +
                    matrix_s(job, job->unquantized, head_weights, requests);
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (job->layers_of[kind])
            time_s += job->layers_of[kind] * layer_s(self, kind, batch);
    if (job->routed_layers)
        time_s += job->routed_layers * experts_s(self, batch);
    /* Decode steps replay a graph. With a prompt, the host launches each kernel, and may lag. */
    double launch_s = batch.prompt_tokens > 0 ? job->kernels * engine->launch_s : 0;
    return max(time_s + traffic_s, launch_s);
}
