/* A draft is a system as it is loaded: its description, and where each value came from. */
#ifndef LIB_DATABASE_DRAFT_H
#define LIB_DATABASE_DRAFT_H

#include "document.h"
#include "schema.h"

enum {
    TIER_NAME_CAPACITY = 32
};

typedef struct field_id {
    unsigned char section;
    unsigned char field; /* an index into the section's fields */
} field_id;

typedef struct field_list {
    size_t count;
    field_id ids[SECTION_COUNT * MAX_SECTION_FIELDS];
} field_list;

/* Where a field's value came from. All zero if it still has its default. */
typedef struct provenance {
    const key_setting *by;
    const document *file;
    const document *replaced; /* the file that had set it before; NULL if none had */
    double prior;             /* the setting's `prior`, or else the value that it replaced */
    int order;                /* later settings have higher numbers */
} provenance;

typedef struct draft {
    system_description description;
    char tier_names[MODEL_MAX_TIERS][TIER_NAME_CAPACITY];
    provenance provenances[SECTION_COUNT][MAX_SECTION_FIELDS];
    int last_order;
    int base_order;   /* the last_order of the system that this one is derived from, or 0 */
    int change_order; /* when a user last changed what bears on times; 0 if never */
    bool lacks_file;  /* loading failed because a name or a path led to no file */
    arena memory;     /* holds the documents, and the tables that are read from them */
} draft;

void draft_reset_field(draft *state, field_id id);

/* Gives the sections from `section` to just before `end` their defaults. */
void draft_reset_sections(draft *state, int section, int end);

/* The caller checks MODEL_MAX_TIERS and TIER_NAME_CAPACITY. */
void draft_add_tier(draft *state, const char *name);
void draft_remove_tier(draft *state, int tier);
void draft_remove_via(draft *state, int tier);

/* Puts the tiers in order of size, with the network last, and gives each link that states no `role`
 * the usual one. */
void draft_finish_tiers(draft *state);

/* False for a field of a missing `via` link, or one that its tier's topology lacks. */
bool draft_has_field(const draft *state, field_id id);

void draft_list_parameters(const draft *state, int section, int end, field_list *list);

/* For these three, `key` must be one of the section's. */
const provenance *draft_provenance(const draft *state, int section, const char *key);
const char *draft_text(const draft *state, int section, const char *key);

static inline field_id field_id_of(int section, const char *key)
{
    return (field_id){(unsigned char)section, (unsigned char)find_field(section, key)};
}

static inline const field *field_spec(field_id id)
{
    return &kind_of(id.section)->fields[id.field];
}

static inline const provenance *provenance_of(const draft *state, field_id id)
{
    return &state->provenances[id.section][id.field];
}

/* The struct that holds a section's values. */
static inline void *draft_section(const draft *state, int section)
{
    const section_kind *kind = kind_of(section);
    return (char *)&state->description + kind->offset + section_index(section) * kind->stride_bytes;
}

static inline double draft_value(const draft *state, field_id id)
{
    return field_value(field_spec(id), draft_section(state, id.section));
}

/* One past the last section of the last tier. */
static inline int draft_section_count(const draft *state)
{
    return tier_section(state->description.tier_count, 0);
}

/* One past the last section that a part's file fills. A library's has protocols and algorithms. */
static inline int part_end(int section)
{
    return section == SECTION_LIBRARY ? SECTION_TIERS : section + 1;
}

#endif
