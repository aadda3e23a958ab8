/* Applying files and overrides to a draft. Both are lists of settings, and take the same path. */
#ifndef LIB_LOADER_H
#define LIB_LOADER_H

#include "draft.h"
#include "entry_file.h"

/* Replaces a section with the entry of that name or path. `parent` may be NULL. */
model_status load_entry(draft *state, int section, const char *name_or_path,
                        const entry_file *parent, model_error *error);

model_status load_file(draft *state, int section, const entry_file *file, model_error *error);

model_status load_overrides(draft *state, const model_override *overrides, size_t count,
                            model_error *error);

#endif
