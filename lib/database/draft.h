/* A description together with where each of its values came from. */
#ifndef LIB_DRAFT_H
#define LIB_DRAFT_H

#include "schema.h"
#include "text_pool.h"

enum {
    TIER_NAME_CAPACITY = 32
};

typedef struct slot {
    unsigned char section;
    unsigned char field;
} slot;

/* All zero for a field that has its default. */
typedef struct provenance {
    text_id origin;
    text_id origin_key;
    text_id text;
    text_id source;
    text_id prior_origin;
    int line;
    int order; /* later settings have higher numbers */
    model_standing standing;
    double prior;
} provenance;

typedef struct draft {
    system_description description;
    char tier_names[MODEL_MAX_TIERS][TIER_NAME_CAPACITY];
    provenance settings[SECTION_COUNT][MAX_SECTION_FIELDS];
    int settings_made;
    text_pool texts;
} draft;

void draft_start(draft *state);

/* Gives a section its defaults again. The library's includes its protocols and algorithms. */
void draft_reset_section(draft *state, int section);

/* There must be room, and the name must fit. */
int draft_add_tier(draft *state, const char *name);
void draft_remove_tier(draft *state, int tier);
void draft_remove_via(draft *state, int tier);

/* Forgets what a tier was given under a topology that it no longer has. */
void draft_drop_inapplicable(draft *state, int tier);

/* A link that states no role takes it from its place. */
void draft_default_roles(draft *state);

/* Puts the tiers in order of size, with the network last. */
void draft_sort_tiers(draft *state);

/* Whether a slot is part of this system: its tier exists and has the topology for it. */
bool draft_has_slot(const draft *state, slot place);

slot slot_named(int section, const char *key);

/* Where a key that the section has was set, and to what text. */
const provenance *draft_setting(const draft *state, int section, const char *key);
const char *draft_text(const draft *state, int section, const char *key);

static inline bool topology_has_via(int wiring)
{
    return wiring == TOPOLOGY_FAT_TREE || wiring == TOPOLOGY_GRAPH;
}

static inline const field *slot_field(slot place)
{
    return &section_fields(place.section)[place.field];
}

static inline void *draft_section(const draft *state, int section)
{
    return (char *)&state->description + section_offset(section);
}

#endif
