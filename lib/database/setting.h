/* Giving one field of a draft its value, and recording where that came from. */
#ifndef LIB_DATABASE_SETTING_H
#define LIB_DATABASE_SETTING_H

#include "draft.h"

/* A file, or one call's overrides, as it is applied to a draft. */
typedef struct load_context {
    draft *state;
    const document *file;
    int section; /* the one that the file fills, whose prefix its keys lack */
    model_error *error;
} load_context;

/* Fails if the same file has set the field already. */
bool check_not_repeated(const load_context *load, field_id id);

/* Refuses a key that the tier's topology lacks. The first key under `via` creates that link. */
bool require_field(const load_context *load, field_id id);

/* Takes any field but an `extends`. */
bool set_field(const load_context *load, field_id id, const key_setting *item);

/* Applies `algorithms: [ring, tree]` or `protocols: ^ll`, which read as NCCL_ALGO and NCCL_PROTO
 * do. `kind` is the vocabulary of one or the other. */
bool set_enable_list(const load_context *load, model_vocabulary kind, const key_setting *item);

void record_provenance(const load_context *load, field_id id, const key_setting *item,
                       double prior);

/* Call it after a change to a section that may change the time of a collective. */
void downgrade_evidence(const load_context *load, int section);

#endif
