/* Each function adds the forward and backward work of one block of a transformer to `sum`. */
#ifndef MODELS_TRAINING_BLOCKS_H
#define MODELS_TRAINING_BLOCKS_H

#include "work.h"

/* Attention's norm, its input and output projections, and their TP collectives. */
void add_attention_projections(work *sum, const micro_batch *batch);

/* softmax(QK^T) V in a layer of this kind, and the collectives of context parallelism. */
void add_attention_core(work *sum, const micro_batch *batch, int kind);

/* All that a linear-attention layer has in place of those two. */
void add_linear_attention(work *sum, const micro_batch *batch);

void add_dense_mlp(work *sum, const micro_batch *batch);
void add_routed_mlp(work *sum, const micro_batch *batch);

/* Permuting tokens for their experts: the only compute of a routed MLP that the dispatch alters. */
void add_token_permutation(work *sum, const micro_batch *batch);

void add_embedding(work *sum, const micro_batch *batch);

/* The last norm, the logits and the loss. */
void add_head(work *sum, const micro_batch *batch);

#endif
