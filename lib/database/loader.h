/* Loading YAML files and overrides into a draft, and checking and reading the result. Both become
 * lists of settings, so an override means just what the same line in a file would. */
#ifndef LIB_DATABASE_LOADER_H
#define LIB_DATABASE_LOADER_H

#include "draft.h"
#include "models/collective/cost_model.h"

/* The `source` at the top of every calibration. */
#define CALIBRATION_SOURCE "the timings in the note"

/* Resets a section, such as the library or a tier's link, and fills it from the entry of that name
 * or path. `parent` is the file that named the entry, or NULL. */
bool load_entry(draft *state, int section, const char *name_or_path, const document *parent,
                model_error *error);

bool load_system_text(draft *state, const char *yaml, size_t length_bytes, model_error *error);

bool load_overrides(draft *state, const model_override *overrides, size_t count,
                    model_error *error);

/* In consistency.c: the rules that span several keys, such as that each tier's size divides the
 * next. The tiers must already be sorted. */
bool check_link(const draft *state, int section, model_error *error);
bool check_system(const draft *state, model_error *error);

/* In line_tables.c: gives the model what was timed and the correction's curves. It shares those of
 * `base`, the model that it is derived from or NULL, unless their keys have been set since. */
bool read_line_tables(draft *state, const cost_model *base, cost_model *model, model_error *error);

#endif
