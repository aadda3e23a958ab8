/* Dotted names of parameters, such as "tiers.network.link.mtu", to fields and back. Every buffer
 * for a name has NAME_CAPACITY bytes. */
#ifndef LIB_DATABASE_NAMES_H
#define LIB_DATABASE_NAMES_H

#include "draft.h"

enum {
    NAME_CAPACITY = 128
};

void field_full_name(const draft *state, field_id id, char *name);

/* The prefix of a section's names, such as "library.ring.". */
void section_prefix(const draft *state, int section, char *prefix);

/* Also takes the short forms: "network.nics" for "tiers.network.nics", "library" for
 * "library.extends", and "algorithms.nvls" for "library.nvls.use". */
bool find_field_by_name(const draft *state, const char *name, field_id *found);

/* Says that a name is unknown, and which is nearest. Both omit the prefix `skipped`. */
void explain_unknown_name(const draft *state, const char *name, const char *skipped,
                          model_error *error);

/* Puts "file:line: name: " before the error's message, and returns MODEL_ERROR_DESCRIPTION. */
model_status error_at_key(const draft *state, int section, const char *key, model_error *error);

/* Copies the word before a name's first dot to `first`. Returns the rest, which may be empty. */
const char *split_name(const char *name, char *first);
const char *last_word_of(const char *name);

/* A tier's index, and the section of a protocol or an algorithm; -1 for an unknown name. */
int find_tier(const draft *state, const char *name);
int find_library_section(const char *word);

#endif
