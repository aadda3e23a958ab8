/* Loading YAML files and overrides into a draft, a system that is not yet checked or built. Both
 * become lists of settings, so an override means just what the same line in a file would. */
#ifndef LIB_DATABASE_LOADER_H
#define LIB_DATABASE_LOADER_H

#include "draft.h"
#include "entry_file.h"

/* Resets a section, such as the library or a tier's link, and fills it from the entry of that name
 * or path. `parent` is the file that named the entry, or NULL. */
model_status load_entry(draft *state, int section, const char *name_or_path,
                        const entry_file *parent, model_error *error);

model_status load_file(draft *state, int section, const entry_file *file, model_error *error);

model_status load_overrides(draft *state, const model_override *overrides, size_t count,
                            model_error *error);

/* These check the rules that span several keys, such as that each tier's size divides the next. */
model_status check_link(const draft *state, int section, model_error *error);

/* The tiers must already be sorted, innermost first. */
model_status check_system(const draft *state, model_error *error);

#endif
