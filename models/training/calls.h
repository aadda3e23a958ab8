/* Sizing the calls that a micro-batch makes within the parts and between stages. */
#ifndef MODELS_TRAINING_CALLS_H
#define MODELS_TRAINING_CALLS_H

#include "work.h"

/* `calls` is the batch's own. The batch learns its routed rows, and a dispatch that was open. */
void size_calls(traffic *calls, micro_batch *batch);

#endif
