/* The operations of each block of a transformer. Each function adds to `sum`. */
#ifndef MODELS_TRAINING_BLOCKS_H
#define MODELS_TRAINING_BLOCKS_H

#include "work.h"

/* All of attention but its core: the norm, the projections and their traffic. */
void add_attention_projections(work *sum, const micro_batch *batch);

/* The scores and their use, with the traffic of context parallelism. */
void add_attention_core(work *sum, const micro_batch *batch, int kind);

void add_dense_mlp(work *sum, const micro_batch *batch);
void add_routed_mlp(work *sum, const micro_batch *batch);

/* The part of a routed MLP that depends on how its tokens are dispatched. */
void add_sorting(work *sum, const micro_batch *batch);

void add_embedding(work *sum, const micro_batch *batch);

/* The last norm, the logits and the loss. */
void add_head(work *sum, const micro_batch *batch);

#endif
