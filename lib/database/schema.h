/* Every key of the database: its type, range, default, meaning, and place in a description. */
#ifndef LIB_SCHEMA_H
#define LIB_SCHEMA_H

#include "models/collective/description.h"

enum {
    FORMAT_VERSION = 1,
    MAX_SECTION_FIELDS = 36
};

typedef enum field_type {
    FIELD_NUMBER = MODEL_QUANTITY_NUMBER,
    FIELD_BYTES = MODEL_QUANTITY_BYTES,
    FIELD_TIME = MODEL_QUANTITY_TIME,
    FIELD_RATE = MODEL_QUANTITY_RATE,
    FIELD_FLOPS = MODEL_QUANTITY_FLOPS,
    FIELD_LINK_RATE, /* lanes x signalling x encoding; setting it sets the signalling */
    FIELD_COUNT,     /* an int */
    FIELD_FLAG,
    FIELD_WORD,  /* an index into `words` */
    FIELD_WORDS, /* a bit for each of `words` */
    FIELD_SHAPE,
    FIELD_MATRIX,
    FIELD_TEXT, /* kept as it is written: not in the description */
    FIELD_EXTENDS,
    FIELD_FORMAT
} field_type;

typedef struct field {
    const char *key;
    field_type type;
    size_t offset; /* within the section's struct */
    double minimum;
    double maximum;
    double fallback;
    const char *help;
    const char *const *words;
    unsigned topologies; /* a bit for each that a tier's field applies to; 0 for all */
    const char *synonym;
} field;

/* A section is one struct of a description, and the keys under one prefix. */
enum {
    SECTION_SYSTEM,
    SECTION_ACCELERATOR,
    SECTION_LIBRARY,
    SECTION_PROTOCOLS,
    SECTION_ALGORITHMS = SECTION_PROTOCOLS + PROTOCOL_COUNT,
    SECTION_TIERS = SECTION_ALGORITHMS + ALGORITHM_COUNT,
    SECTION_COUNT = SECTION_TIERS + 3 * MODEL_MAX_TIERS
};
enum {
    TIER_ITSELF,
    TIER_LINK,
    TIER_VIA,
    SECTIONS_PER_TIER
};

static inline int tier_section(int tier, int member)
{
    return SECTION_TIERS + SECTIONS_PER_TIER * tier + member;
}

/* For a section from SECTION_TIERS on. */
static inline int section_tier(int section)
{
    return (section - SECTION_TIERS) / SECTIONS_PER_TIER;
}

static inline int section_member(int section)
{
    return (section - SECTION_TIERS) % SECTIONS_PER_TIER;
}

/* Ends with a NULL key. */
const field *section_fields(int section);

/* Where a section's struct starts within a system_description. */
size_t section_offset(int section);

/* The index of a key among a section's fields; -1 if it has none such. */
int find_field(int section, const char *key);

extern const char *const topology_words[];

/* The keys under "library" of the sections from SECTION_PROTOCOLS to SECTION_TIERS. */
extern const char *const library_section_words[];

#endif
