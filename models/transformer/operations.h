/* The size of each operation of a forward pass, on one of `tp` tensor-parallel ranks. */
#ifndef MODELS_TRANSFORMER_OPERATIONS_H
#define MODELS_TRANSFORMER_OPERATIONS_H

#include "architecture.h"
#include "models/arithmetic.h"
#include "models/collective/routing.h"

#include <math.h>

/* The bytes that an elementwise operation reads and writes for each 16-bit value. */
enum {
    NORM_BYTES = 4,
    ROTARY_BYTES = 4,
    RESIDUAL_BYTES = 6
};

/* A weight matrix. Each token takes 2 x inputs x outputs FLOPs in it. */
typedef struct projection {
    double inputs;
    double outputs;
} projection;

static inline double heads_on_rank(const architecture *model, int tp)
{
    return (double)model->heads / tp;
}

/* When there are more ranks than key-value heads, each rank has a copy of one. */
static inline int kv_heads_on_rank(const architecture *model, int tp)
{
    return model->kv_heads > tp ? model->kv_heads / tp : 1;
}

static inline projection qkv_projection(const architecture *model, int tp)
{
    double keys_and_values = kv_heads_on_rank(model, tp) * (model->key_width + model->value_width);
    int query_width = model->key_width + (model->output_gate ? model->value_width : 0);
    return (projection){model->hidden, heads_on_rank(model, tp) * query_width + keys_and_values};
}

/* Latent attention (MLA) has these three in place of the QKV projection. Every rank has the whole
 * of the first. */
static inline projection latent_down_projection(const architecture *model)
{
    return (projection){model->hidden, model->query_rank + model->kv_rank + model->rotary_width};
}

static inline projection query_up_projection(const architecture *model, int tp)
{
    return (projection){model->query_rank ? model->query_rank : model->hidden,
                        heads_on_rank(model, tp) * model->key_width};
}

static inline projection kv_up_projection(const architecture *model, int tp)
{
    int width = model->key_width - model->rotary_width + model->value_width;
    return (projection){model->kv_rank, heads_on_rank(model, tp) * width};
}

static inline projection output_projection(const architecture *model, int tp)
{
    return (projection){heads_on_rank(model, tp) * model->value_width, model->hidden};
}

/* The width of a linear-attention layer's Q, K and V together, which its convolution mixes. */
static inline double linear_qkv_width(const architecture *model, int tp)
{
    const linear_attention *net = &model->linear;
    return (2.0 * net->key_heads * net->key_width + net->value_heads * net->value_width) / tp;
}

static inline projection linear_output_projection(const architecture *model, int tp)
{
    return (projection){(double)model->linear.value_heads * model->linear.value_width / tp,
                        model->hidden};
}

/* It gives Q, K, V, the output's gate, and for each value head a decay and a write strength. */
static inline projection linear_input_projection(const architecture *model, int tp)
{
    double gates =
        linear_output_projection(model, tp).inputs + 2.0 * model->linear.value_heads / tp;
    return (projection){model->hidden, linear_qkv_width(model, tp) + gates};
}

/* The values in one sequence's state, in one linear-attention layer. */
static inline double linear_state_values(const architecture *model, int tp)
{
    return linear_output_projection(model, tp).inputs * model->linear.key_width;
}

/* A token decays the state, reads it with its key, updates it, and reads it with its query. */
static inline double linear_flops_per_token(const architecture *model, int tp)
{
    return 8 * linear_state_values(model, tp);
}

/* `width` is the rank's share of the MLP's. A gate is fused with it, and doubles its outputs. */
static inline projection mlp_up_projection(const architecture *model, double width)
{
    return (projection){model->hidden, (model->gated ? 2 : 1) * width};
}

/* The bytes that an MLP's activation function reads and writes for each value that it gives. */
static inline int activation_bytes(const architecture *model)
{
    return model->gated ? 6 : 4;
}

/* The weights of the embedding's table, and of the head's. TP splits them along the vocabulary. */
static inline double table_weights(const architecture *model, int tp)
{
    return (double)model->hidden * model->vocabulary / tp;
}

/* A size for a query. The cap keeps the cast defined, and is still large enough to be refused. */
static inline int64_t whole_bytes(double bytes)
{
    return (int64_t)ceil(min(bytes, 2.0 * MODEL_MAX_BYTES));
}

/* Fills in a dispatch or a combine of this many copies of tokens. Only a dispatch is ever FP8. */
static inline void route_tokens(model_query *query, const architecture *model, double copies,
                                bool fp8)
{
    query->datatype = fp8 && query->op == MODEL_DISPATCH ? MODEL_DATATYPE_FP8 : MODEL_DATATYPE_BF16;
    query->bytes = whole_bytes(copies * (double)token_bytes(query->datatype, model->hidden));
    query->hidden = model->hidden;
    query->experts = model->experts;
    query->top_k = model->experts_per_token;
}

/* With group-limited routing, a token can reach only those of the `nodes` that hold its groups of
 * experts. Returns how many those are, or 0 if there is no such limit. */
static inline int max_routed_nodes(const architecture *model, int nodes)
{
    return model->groups_per_token
               ? model->groups_per_token * divide_up(nodes, model->expert_groups)
               : 0;
}

/* The keys that a query attends to, on average, in a causal layer of this kind. */
static inline double keys_per_query(const architecture *model, int kind, int seq)
{
    double window = model->window;
    if (kind & LAYER_LINEAR)
        return 0;
    if (!(kind & LAYER_LOCAL) || window >= seq)
        return seq / 2.0;
    return model->chunked ? window / 2 : window * (1 - window / (2.0 * seq));
}

#endif
