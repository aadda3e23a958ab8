/* A YAML file, flattened into a list of dotted keys and their texts. */
#ifndef LIB_DATABASE_DOCUMENT_H
#define LIB_DATABASE_DOCUMENT_H

#include "text_pool.h"

#include <flitwise/model.h>

enum {
    DOCUMENT_MAX_BYTES = 256 * 1024,
    KEY_CAPACITY = 128
};

typedef struct document_entry {
    text_id key;    /* such as "tiers.network.nics" */
    text_id text;   /* a list's items are joined by semicolons; an inner list's by spaces */
    text_id source; /* this and the next two are the annotations that apply to the value */
    text_id prior;
    model_standing standing;
    int line;
} document_entry;

typedef struct document {
    text_pool texts;
    document_entry *entries;
    size_t count;
} document;

/* Errors begin with `label`, the file's name. Free the document whether or not this succeeds. */
model_status document_parse(document *parsed, const unsigned char *yaml, size_t length_bytes,
                            const char *label, bool is_stock, model_error *error);

void document_free(document *parsed);

#endif
