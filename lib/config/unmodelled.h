/* Refusing, or noting, whatever a config.json asks for that the planner does not model. */
#ifndef LIB_CONFIG_UNMODELLED_H
#define LIB_CONFIG_UNMODELLED_H

#include "config.h"
#include "transformer.h"

/* Refuses a model that is not a decoder-only transformer. */
void refuse_other_architectures(config *file);

/* Call it last. It notes the defaults that were used, and each unread key that may matter. */
void note_unmodelled(config *file, model_transformer *transformer);

#endif
