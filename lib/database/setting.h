/* Applying one key and its value, from a file or an override, to a system that is being loaded. */
#ifndef LIB_DATABASE_SETTING_H
#define LIB_DATABASE_SETTING_H

#include "draft.h"
#include "entry_file.h"
#include "names.h"

/* Settings are applied stage by stage, so that their order in a file does not matter. */
typedef enum load_stage {
    STAGE_FORMAT,
    STAGE_EXTENDS,
    STAGE_REMOVE_TIERS,
    STAGE_ADD_TIERS,
    STAGE_PARTS,
    STAGE_ENABLE_LISTS,
    STAGE_VALUES,
    STAGE_RATES,    /* after the lanes and encoding, which turn a rate into a signalling */
    STAGE_EVIDENCE, /* last, since changing the hardware downgrades the evidence */
    STAGE_COUNT
} load_stage;

typedef struct setting {
    const char *key;
    const char *text; /* NULL to use `number` */
    double number;
    const char *source;
    const char *prior;       /* the value that a fit starts from; "" if none is stated */
    model_standing standing; /* published, fitted, assumed, ... */
    int line;
    load_stage stage;
} setting;

/* The state of applying one file, or one call's overrides, to a draft. */
typedef struct load_context {
    draft *state;
    const entry_file *file;     /* NULL for overrides */
    char prefix[NAME_CAPACITY]; /* put before each key: "library." in a library's file */
    text_id origin;             /* the file's name, or "override" */
    text_id last_source;        /* reused, since most settings repeat the source before them */
    int line_of[SECTION_COUNT][MAX_SECTION_FIELDS]; /* to refuse a key that is set twice */
    int section_to_load;
    model_error *error;
} load_context;

/* If the setting names another entry, as `link: ib-ndr` does, the caller must then load that entry
 * into `section_to_load`. Otherwise that is -1. */
model_status setting_apply(load_context *load, const setting *item);

/* Records where a field's value came from. */
void setting_record(load_context *load, field_id id, const setting *item, double prior);

#endif
