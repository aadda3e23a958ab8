/* From the keys of a config.json to a transformer's shape. */
#ifndef LIB_CONFIG_READ_SHAPE_H
#define LIB_CONFIG_READ_SHAPE_H

#include "config.h"
#include "transformer.h"

/* The transformer's `model_type` must be set. A failure is left in the file's `status`. */
void read_shape(config *file, model_transformer *transformer);

#endif
