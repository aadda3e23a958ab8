#include "pool.h"

#include "models/arithmetic.h"
#include "models/transformer/operations.h"
#include "models/transformer/totals.h"

static double layer_weights_bytes(const serving_pool *self, int kind)
{
    const service *job = self->job;
    double norms = 2.0 * job->model->hidden;
    double router = kind & LAYER_ROUTED ? (double)job->model->hidden * job->model->experts : 0;
    double routed = kind & LAYER_ROUTED ? self->experts * self->expert_weights : 0;
    return self->attention_weights[kind] * job->attention.bytes +
           (self->mlp_weights[kind] + routed) * job->mlp.bytes +
           (norms + router) * job->unquantized.bytes;
}

/* The layers are dealt to the stages as evenly as they go. The first stage also has the embedding,
 * and the last the head. */
static void find_fullest_stage(serving_pool *self)
{
    const architecture *model = self->job->model;
    int pp = self->layout.pp;
    double layer_bytes[LAYER_KINDS];
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        layer_bytes[kind] = layer_weights_bytes(self, kind);
    double table_bytes = 2.0 * model->hidden * model->vocabulary / self->attention_tp;
    for (int stage = 0; stage < pp; stage++) {
        int layers_of[LAYER_KINDS] = {0};
        for (int layer = stage * model->layers / pp; layer < (stage + 1) * model->layers / pp;
             layer++)
            layers_of[model->kinds[layer]]++;
        int tables = (stage == 0) + (stage == pp - 1 && (pp > 1 || !model->tied));
        double bytes = tables * table_bytes;
        for (int kind = 0; kind < LAYER_KINDS; kind++) {
            bytes += layers_of[kind] * layer_bytes[kind];
            self->cache_layers[kind] = max(self->cache_layers[kind], layers_of[kind]);
        }
        self->weights_bytes = max(self->weights_bytes, bytes);
    }
}

/* The activations of a full step: six copies of the hidden state, and an MLP's inner values. */
static double activations_bytes(const serving_pool *self)
{
    const architecture *model = self->job->model;
    double routed_width =
        (double)model->experts_per_token * model->expert_width * self->dp / self->layout.tp;
    double width = max((double)model->mlp_width / self->attention_tp, routed_width);
    return self->job->engine->step_tokens *
           (12.0 * model->hidden + activation_bytes(model) * width);
}

void pool_build(const service *job, pool_layout layout, serving_pool *built)
{
    const architecture *model = job->model;
    int attention_tp = layout.attention_dp ? 1 : layout.tp;
    int ep = model->experts ? layout.ep : 1;
    *built = (serving_pool){
        .job = job,
        .layout = layout,
        .attention_tp = attention_tp,
        .dp = layout.tp / attention_tp,
        .expert_weights = mlp_weights(model, (double)model->expert_width * ep / layout.tp),
        .experts = divide_up(model->experts, ep),
    };
    for (int kind = 0; kind < LAYER_KINDS; kind++) {
        double width = kind & LAYER_ROUTED ? model->shared_width : model->mlp_width;
        built->attention_weights[kind] = attention_weights(model, kind, attention_tp);
        built->mlp_weights[kind] = mlp_weights(model, width / attention_tp);
    }
    find_fullest_stage(built);
    built->buffers_bytes = job->engine->reserved_bytes + activations_bytes(built);
    built->cache_bytes =
        job->settings.memory_limit_bytes - built->weights_bytes - built->buffers_bytes;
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
    return attended_tokens(model, kind, tokens) * values * self->job->cache_value_bytes;
}

double request_cache_bytes(const serving_pool *self, double tokens)
{
    double bytes = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (self->cache_layers[kind] > 0)
            bytes += self->cache_layers[kind] * layer_cache_bytes(self, kind, tokens);
    return bytes;
}

double requests_that_fit(const serving_pool *self, double tokens)
{
    double on_rank = min(self->cache_bytes / request_cache_bytes(self, tokens), MODEL_MAX_RANKS);
    return on_rank < 1 ? 0 : (double)self->dp * (int)on_rank;
}
