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
    FIELD_FLAG,
    FIELD_WORD,    /* an index into `words` */
    FIELD_WORDS,   /* a bit for each of `words` */
    FIELD_SHAPE,   /* the lengths of a torus */
    FIELD_MATRIX,  /* the links between each pair of accelerators */
    FIELD_TEXT,    /* kept as written, outside the system_description */
    FIELD_EXTENDS, /* names the entry that a section starts from */
    FIELD_FORMAT   /* the version of the file format */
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

/* A kind of entry from which a job or a query picks one, so that a system holds them all. Each is
 * a section, filled from hwdb/FOLDER/NAME.yaml, whose keys start with "FOLDER.NAME.". */
typedef struct software_kind {
    model_part part;
    int first_section;        /* the sections lie between the accelerator's and the library's */
    const char *const *names; /* ends with NULL */
    const field *fields;
    size_t offset; /* of the array of their descriptions, within a system_description */
    size_t description_bytes;
    bool times_collectives; /* false if only plans read it */
} software_kind;

/* In the order of their sections, and ending with NULL `names`. */
extern const software_kind software_kinds[];

/* NULL if the section is not that of a framework or other such software. */
const software_kind *section_software(int section);

static inline bool is_only_for_plans(int section)
{
    return section_software(section) && !section_software(section)->times_collectives;
}

/* The kind of entry that fills a section, and the first section that such an entry fills. */
model_part section_part(int section);
int part_section(model_part part);

/* The folder of hwdb/ that holds a kind of entry; NULL if `part` is out of range. */
const char *part_folder(model_part part);

/* Ends with a NULL key. */
const field *section_fields(int section);

/* Where a section's struct starts within a system_description. */
size_t section_offset(int section);

/* The index of a key among a section's fields, or -1. */
int find_field(int section, const char *key);

extern const char *const topology_words[];

/* The names of the protocols' and algorithms' sections, such as "ll" and "ring", in order. */
extern const char *const library_section_words[];

#endif
