/* The traffic of weights and gradients among a stage's replicas. */
#ifndef MODELS_TRAINING_DATA_PARALLEL_H
#define MODELS_TRAINING_DATA_PARALLEL_H

#include "step.h"

/* For replicated weights, with or without a distributed optimiser. */
void book_once_a_step(const step_basis *basis, const pace *found, ledger *book);

/* Returns what a micro-batch is delayed on each rank. */
double book_fully_sharded(const step_basis *basis, const pace *found, model_step *step,
                          ledger *book);

#endif
