/* Every key of the YAML files: its type, range, default, help and member of system_description. */
#ifndef LIB_DATABASE_SCHEMA_H
#define LIB_DATABASE_SCHEMA_H

#include "models/collective/description.h"

enum {
    FORMAT_VERSION = 1,
    MAX_SECTION_FIELDS = 48
};

typedef enum field_type {
    FIELD_NUMBER,    /* a double, in the unit of `quantity` */
    FIELD_LINK_RATE, /* lanes x signalling x encoding; setting it sets the signalling */
    FIELD_COUNT,     /* an int */
    FIELD_WORD,      /* an index into `words` */
    FIELD_WORDS,     /* a bit for each of `words` */
    FIELD_SHAPE,     /* the lengths of a torus */
    FIELD_MATRIX,    /* the links between each pair of accelerators */
    FIELD_TEXT,      /* kept as written, outside the system_description */
    FIELD_EXTENDS,   /* names the entry that a section starts from */
    FIELD_FORMAT     /* the version of the file format */
} field_type;

typedef struct field {
    const char *key;
    field_type type;
    model_quantity quantity;
    size_t offset; /* within the section's struct */
    double minimum;
    double maximum;
    double fallback; /* the default */
    const char *help;
    const char *const *words;
    unsigned topologies; /* a bit for each that a tier's field applies to; 0 for all */
    bool is_label;       /* `calibrate` reads it, and no prediction does */
    const char *synonym; /* another spelling of the key, or NULL */
} field;

/* A section is one struct within a system_description, whose keys share a prefix such as
 * "library.ring.". Each framework, protocol and algorithm has one, and each tier has three. */
enum {
    SECTION_SYSTEM,
    SECTION_ACCELERATOR,
    SECTION_FRAMEWORKS,
    SECTION_KERNELS = SECTION_FRAMEWORKS + FRAMEWORK_COUNT,
    SECTION_ENGINES = SECTION_KERNELS + KERNEL_COUNT - 1,
    SECTION_LIBRARY = SECTION_ENGINES + ENGINE_COUNT,
    SECTION_PROTOCOLS,
    SECTION_ALGORITHMS = SECTION_PROTOCOLS + PROTOCOL_COUNT,
    SECTION_TIERS = SECTION_ALGORITHMS + ALGORITHM_COUNT,
    SECTION_COUNT = SECTION_TIERS + 3 * MODEL_MAX_TIERS
};
enum {
    TIER_ITSELF,
    TIER_LINK,
    TIER_VIA, /* the host link behind the tier's own, such as a NIC's PCIe slot */
    SECTIONS_PER_TIER
};

static inline int tier_section(int tier, int member)
{
    return SECTION_TIERS + SECTIONS_PER_TIER * tier + member;
}

/* This and section_member() invert tier_section(). */
static inline int section_tier(int section)
{
    return (section - SECTION_TIERS) / SECTIONS_PER_TIER;
}

static inline int section_member(int section)
{
    return (section - SECTION_TIERS) % SECTIONS_PER_TIER;
}

/* Frameworks, kernels and engines. A job or a query picks one, so a system holds them all. */
static inline bool is_software(int section)
{
    return section >= SECTION_FRAMEWORKS && section < SECTION_LIBRARY;
}

/* What the sections of one kind, such as those of the protocols, have in common. */
typedef struct section_kind {
    const char *noun;
    int first_section;
    model_part part;     /* the kind of file that fills it */
    const field *fields; /* ends with a NULL key */
    size_t offset;       /* of the first section's struct, within a system_description */
    size_t stride_bytes;
    const char *prefix;       /* a full name is prefix.word.suffix.key, less any that is NULL */
    const char *const *words; /* a word for each section; NULL for tiers and for a lone section */
    const char *suffix;
} section_kind;

const section_kind *kind_of(int section);

/* Frameworks and engines, which no collective's time depends on. */
static inline bool is_only_for_plans(int section)
{
    return is_software(section) && kind_of(section)->part != MODEL_PART_KERNEL;
}

/* Which of its kind a section is, from 0. */
static inline int section_index(int section)
{
    return section < SECTION_TIERS ? section - kind_of(section)->first_section
                                   : section_tier(section);
}

/* Such as "vllm", "ll" or "ring", for a section of software, of a protocol or of an algorithm. */
static inline const char *section_word(int section)
{
    return kind_of(section)->words[section_index(section)];
}

/* The first section that a kind of file fills. */
int part_section(model_part part);

/* The section of a protocol or an algorithm, and the index of a section's key; -1 if unknown. */
int find_library_section(const char *word);
int find_field(int section, const char *key);

/* Pairs of words for false and true. */
extern const char *const flag_words[];
extern const char *const topology_words[];

/* The rest read and write one field, in field_value.c. `section` is the struct that holds it. */

/* "s", "B", "B/s", "FLOP/s" or "". */
const char *field_unit(const field *spec);

/* A number, a word's index, or the bits of a list of words. NaN for a shape, a matrix or a text. */
double field_value(const field *spec, const void *section);

/* Its inverse, which checks no range. */
void field_store(const field *spec, void *section, double value);

void field_reset(const field *spec, void *section);

bool field_parse_number(const field *spec, const char *text, double *value, model_error *error);

/* These two refuse a value of the wrong type or out of the field's range. */
bool field_set_number(const field *spec, void *section, double value, model_error *error);
bool field_set_text(const field *spec, void *section, const char *text, model_error *error);

#endif
