/* The shape of a decoder-only language model, and the weights and FLOPs that follow from it. */
#ifndef MODELS_TRANSFORMER_ARCHITECTURE_H
#define MODELS_TRANSFORMER_ARCHITECTURE_H

#include <stdbool.h>

enum {
    MAX_LAYERS = 512
};

/* A model's parts are its layers, its embedding and its head (the last norm and the logits). A
 * layer's kind combines the first three flags, so 0 is dense with full attention. */
enum {
    LAYER_ROUTED = 1, /* its MLP is a mixture of experts */
    LAYER_LOCAL = 2,  /* it attends only to a window of tokens */
    LAYER_LINEAR = 4, /* it has linear attention, and so is never local */
    LAYER_KINDS = 6,
    PART_EMBEDDING = LAYER_KINDS,
    PART_HEAD,
    PART_KINDS
};

/* A gated delta net, as in Qwen3-Next. In place of past keys and values, each value head keeps a
 * state of key_width x value_width, so a token costs the same at any length. */
typedef struct linear_attention {
    int key_heads;
    int value_heads;
    int key_width;
    int value_width;
    int convolution; /* the tokens that the causal convolution of Q, K and V spans */
} linear_attention;

typedef struct architecture {
    int layers;
    int hidden;
    int vocabulary;
    int learned_positions; /* rows of the position embedding; 0 if there is none */
    bool tied;             /* the head shares the embedding's weights */
    bool gated;            /* the MLP has a gate, as in SwiGLU */
    bool biases;
    bool dropout;
    bool mxfp4; /* its FP4 checkpoints have a scale for 32 weights, and not for 16 */

    int heads;
    int kv_heads;
    int key_width; /* of one head's key, and of its query */
    int value_width;
    bool qk_norm;
    bool output_gate; /* the query projection also gives a gate for each output value */
    bool sinks;       /* each head's softmax has a learned extra logit, as in gpt-oss */
    int window;       /* the tokens that a local layer attends to */
    bool chunked;     /* the windows are fixed chunks of the sequence, and do not slide */

    int kv_rank;      /* of multi-head latent attention (MLA); 0 without it */
    int query_rank;   /* 0 if MLA does not compress the queries */
    int rotary_width; /* the part of an MLA key that bypasses the compression */

    linear_attention linear; /* all 0 if no layer has it */

    int mlp_width;
    int experts; /* routed experts in a layer; 0 in a dense model */
    int experts_per_token;
    int expert_width;
    int shared_width;     /* of all shared experts together */
    int expert_groups;    /* in group-limited routing, the experts form this many groups, */
    int groups_per_token; /* and a token may use this many; both are 0 without that limit */

    unsigned char kinds[MAX_LAYERS]; /* of each layer */
    int layers_of[LAYER_KINDS];      /* how many have each kind, from count_layer_kinds() */
    int routed_layers;
} architecture;

typedef struct weight_count {
    double dense;  /* the weights that every token uses */
    double routed; /* the weights of routed experts */
} weight_count;

/* A rank's weights in one layer's attention, and in an MLP of which it has this width. */
double attention_weights(const architecture *model, int kind, int tp);
double mlp_weights(const architecture *model, double width);

/* The weights that one rank holds of a layer of this kind, of the embedding or of the head. A tied
 * head is counted as if it had its own copy. */
weight_count part_weights(const architecture *model, int kind, int tp, int ep);

/* Adds the layers from `first` up to `end` to the count of their kind. */
void count_layers(const architecture *model, int first, int end, int layers_of[LAYER_KINDS]);

void count_layer_kinds(architecture *model);

/* With `experts` of the routed experts in each layer: all of them, or those that a token uses. */
double count_parameters(const architecture *model, int experts);

double forward_flops_per_token(const architecture *model, int seq);

#endif
