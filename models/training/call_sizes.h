/* The size of each TP, CP, EP and PP call that a micro-batch makes. */
#ifndef MODELS_TRAINING_CALL_SIZES_H
#define MODELS_TRAINING_CALL_SIZES_H

#include "work.h"

/* Predicts each call into `calls`, to which the batch must point. Also sets the batch's
 * `routed_tokens`, and its `dispatch`, which is chosen here if the layout leaves it open. */
void size_calls(call_table *calls, micro_batch *batch);

#endif
