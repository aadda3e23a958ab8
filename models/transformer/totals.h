/* A model's weights and FLOPs, summed over its operations. */
#ifndef MODELS_TRANSFORMER_TOTALS_H
#define MODELS_TRANSFORMER_TOTALS_H

#include "architecture.h"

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

double transformer_parameters(const architecture *model);
double transformer_active_parameters(const architecture *model);
int transformer_routed_layers(const architecture *model);
double forward_flops_per_token(const architecture *model, int seq);

#endif
