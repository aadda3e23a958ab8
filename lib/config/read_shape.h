/* From the keys of a config.json to a transformer's shape, and notes on what is not modelled. */
#ifndef LIB_CONFIG_READ_SHAPE_H
#define LIB_CONFIG_READ_SHAPE_H

#include "config.h"
#include "transformer.h"

/* The transformer's `model_type` must be set. A failure is left in the file's `status`. */
void read_shape(config *file, model_transformer *transformer);

/* Refuses a model that is not a decoder-only transformer. */
void refuse_other_architectures(config *file);

/* Notes the defaults used and the unread keys that may matter. Call it after read_shape(). */
void note_unmodelled(config *file, model_transformer *transformer);

#endif
