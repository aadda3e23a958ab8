/* Dotted names of parameters, such as "tiers.network.link.mtu", to fields and back. */
#ifndef LIB_DATABASE_NAMES_H
#define LIB_DATABASE_NAMES_H

#include "draft.h"

/* Writes the prefix of a section's names, such as "library.ring.", and returns its end. */
char *section_prefix(const draft *state, int section, char *prefix);

void field_full_name(const draft *state, field_id id, char *name);

/* Looks in the sections from `first_section` on. Also takes the short forms: "network.nics" for
 * "tiers.network.nics", "library" for "library.extends", and "algorithms.nvls" or "library.nvls"
 * for "library.nvls.use". */
bool find_field_by_name(const draft *state, int first_section, const char *name, field_id *found);

/* Says that a name is unknown, and which is nearest. Both lack the prefix `skipped`. */
bool error_unknown_name(const draft *state, const char *skipped, const char *name,
                        model_error *error);

/* Puts "file:line: name: " before the error's message. Like the one above, it returns false. */
bool error_at_key(const draft *state, int section, const char *key, model_error *error);

/* As after_word(), but a name that starts otherwise is returned whole. */
const char *without_word(const char *name, const char *word);

const char *last_word_of(const char *name);

/* The tier of a name "tiers.TIER.key" or "TIER.key", or -1. Either way, `key` is set. */
int find_tier(const draft *state, const char *name, const char **key);

#endif
