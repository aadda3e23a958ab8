/* The shape of a decoder-only language model, and what follows from it alone. */
#ifndef MODELS_TRAINING_TRANSFORMER_H
#define MODELS_TRAINING_TRANSFORMER_H

#include <stdbool.h>

enum {
    MAX_LAYERS = 512
};

/* What a pipeline stage is made of. A layer's kind is a sum of the first two. */
enum {
    LAYER_ROUTED = 1, /* its MLP is a mixture of experts */
    LAYER_LOCAL = 2,  /* it attends to a window */
    LAYER_KINDS = 4,
    PART_EMBEDDING = LAYER_KINDS,
    PART_HEAD,
    PART_KINDS
};

typedef struct architecture {
    int layers;
    int hidden;
    int vocabulary;
    int learned_positions; /* 0 if there are none */
    bool tied;
    bool gated;
    bool biases;
    bool dropout;

    int heads;
    int kv_heads;
    int key_width; /* of a head; a query's too */
    int value_width;
    bool qk_norm;
    int window;   /* of a local layer, in tokens */
    bool chunked; /* windows are side by side, and do not slide */

    int kv_rank; /* of latent attention; 0 without it */
    int query_rank;
    int rotary_width; /* the part of a latent key that bypasses the compression */

    int mlp_width;
    int experts;
    int experts_per_token;
    int expert_width;
    int shared_width; /* of all shared experts together */
    int expert_groups;
    int groups_per_token;

    unsigned char kinds[MAX_LAYERS];
} architecture;

/* A part's parameters on one rank. */
typedef struct weights {
    double dense;
    double routed;
} weights;

static inline int mlp_matrices(const architecture *model)
{
    return model->gated ? 3 : 2;
}

/* Past one a rank, key and value heads are copied. */
static inline int kv_heads_on_rank(const architecture *model, int tp)
{
    return model->kv_heads > tp ? model->kv_heads / tp : 1;
}

/* A tied head is counted as if it had its own copy. */
weights part_weights(const architecture *model, int kind, int tp, int ep);

double transformer_parameters(const architecture *model);
double transformer_active_parameters(const architecture *model);
int transformer_routed_layers(const architecture *model);

/* The keys that a query attends to, on average, under a causal mask. */
double keys_seen(const architecture *model, int kind, int seq);

/* Of the forward and backward passes, with nothing recomputed. */
double transformer_flops_per_token(const architecture *model, int seq);

#endif
