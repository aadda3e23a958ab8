/* Dotted names, such as "tiers.network.link.mtu", to slots and back. */
#ifndef LIB_NAMES_H
#define LIB_NAMES_H

#include "draft.h"

enum {
    NAME_CAPACITY = 128
};

/* `name` has room for NAME_CAPACITY. */
void slot_name(const draft *state, slot place, char *name);

/* The prefix of a section's names, with its last dot. */
void section_prefix(const draft *state, int section, char *prefix);

/* A part's own name, such as "library", stands for its `extends`. Takes the short forms too:
 * no "tiers.", and "algorithms.nvls" or "protocols.ll" for that one's `use`. */
bool find_slot(const draft *state, const char *name, slot *found);

/* Says that a name is unknown, and which is nearest. `skipped` is a prefix to leave unsaid. */
void explain_unknown_name(const draft *state, const char *name, const char *skipped,
                          model_error *error);

/* Splits off a name's first word; returns the rest, which is empty after the last. */
const char *split_name(const char *name, char *first);

/* -1 if no tier has that name. */
int find_tier(const draft *state, const char *name);

#endif
