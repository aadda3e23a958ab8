/* What is behind a model_transformer, and the stages of reading one. */
#ifndef LIB_PLAN_TRANSFORMER_H
#define LIB_PLAN_TRANSFORMER_H

#include "config.h"
#include "models/training/transformer.h"

enum {
    MAX_NOTES = 12
};

struct model_transformer {
    architecture shape;
    char model_type[64];
    size_t note_count;
    model_error notes[MAX_NOTES];
};

/* A blank note, to be written with error_set(). */
model_error *next_note(model_transformer *read);

/* Refuses the kinds of model that have no place in an `architecture`. */
void refuse_other_architectures(config *file);

void read_shape(config *file, model_transformer *read);

/* Names all that the file holds and read_shape() did not use, unless it is known not to matter. */
void note_leftovers(config *file, model_transformer *read);

#endif
