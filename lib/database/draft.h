/* A draft is a system as it is loaded: its description, and where each value came from. */
#ifndef LIB_DATABASE_DRAFT_H
#define LIB_DATABASE_DRAFT_H

#include "schema.h"
#include "text_pool.h"

enum {
    TIER_NAME_CAPACITY = 32
};

typedef struct field_id {
    unsigned char section;
    unsigned char field; /* an index into section_fields(section) */
} field_id;

typedef struct field_list {
    size_t count;
    field_id ids[SECTION_COUNT * MAX_SECTION_FIELDS];
} field_list;

/* Where a field's value came from. All zero if it still has its default. */
typedef struct provenance {
    text_id origin;     /* the file that set it, or "override" */
    text_id origin_key; /* the key, as written there */
    text_id text;       /* the value, as written there */
    text_id source;     /* what the file cites for it */
    int line;
    int order;              /* later settings have higher numbers */
    text_id prior_origin;   /* the file that set the value it replaced; 0 if it states a `prior` */
    unsigned char standing; /* a model_standing */
    bool replaced_default;  /* it states no `prior`, and no file had set a value */
    bool is_from_user;      /* set by an override, or by a file outside the stock database */
    double prior;           /* its stated `prior`, or else the field_raw() that it replaced */
} provenance;

typedef struct draft {
    system_description description;
    char tier_names[MODEL_MAX_TIERS][TIER_NAME_CAPACITY];
    provenance provenances[SECTION_COUNT][MAX_SECTION_FIELDS];
    int setting_count;
    int last_change; /* the `order` at which a user last changed what bears on times; 0 if never */
    text_pool texts;
} draft;

void draft_init(draft *state);

void draft_reset_field(draft *state, field_id id);

/* Gives a section its defaults again. The library's includes its protocols and algorithms. */
void draft_reset_section(draft *state, int section);

/* Returns the new tier's index. The caller checks MODEL_MAX_TIERS and TIER_NAME_CAPACITY. */
int draft_add_tier(draft *state, const char *name);
void draft_remove_tier(draft *state, int tier);
void draft_remove_via(draft *state, int tier);

/* After a tier's topology has changed, resets the keys that the new one does not have. */
void draft_drop_inapplicable(draft *state, int tier);

/* Gives each link that states no `role` the usual one: network, peer, or host for a `via`. */
void draft_default_roles(draft *state);

/* Puts the tiers in order of size, with the network last. */
void draft_sort_tiers(draft *state);

/* False for a field of a missing tier or `via` link, or one that its tier's topology lacks. */
bool draft_has_field(const draft *state, field_id id);

/* Lists the parameters of the whole system, or of one accelerator, library or link. */
void draft_list_parameters(const draft *state, int section, field_list *list);

/* For these three, `key` must be one of the section's. */
field_id field_id_of(int section, const char *key);
const provenance *draft_provenance(const draft *state, int section, const char *key);
const char *draft_text(const draft *state, int section, const char *key);

static inline bool topology_has_via(int wiring)
{
    return wiring == TOPOLOGY_FAT_TREE || wiring == TOPOLOGY_GRAPH;
}

static inline const field *field_spec(field_id id)
{
    return &section_fields(id.section)[id.field];
}

static inline void *draft_section(const draft *state, int section)
{
    return (char *)&state->description + section_offset(section);
}

#endif
