/* What is behind a model_transformer: a shape, and notes on how its config.json was read. */
#ifndef LIB_CONFIG_TRANSFORMER_H
#define LIB_CONFIG_TRANSFORMER_H

#include "models/transformer/architecture.h"

#include <flitwise/model.h>

enum {
    MAX_NOTES = 12
};

struct model_transformer {
    architecture shape;
    char model_type[64];
    model_weights weights; /* of the checkpoint; AUTO if it is quantised in a way we do not know */
    size_t note_count;
    model_error notes[MAX_NOTES];
};

#endif
