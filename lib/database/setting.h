/* One key and its value, from a file or an override, applied to a draft. */
#ifndef LIB_SETTING_H
#define LIB_SETTING_H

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
    STAGE_SWITCH_LISTS,
    STAGE_VALUES,
    STAGE_RATES,    /* which depend on a link's lanes */
    STAGE_EVIDENCE, /* if stated, it outranks the downgrade that any other change brings */
    STAGE_COUNT
} load_stage;

typedef struct setting {
    const char *key;
    const char *text; /* NULL to use `number` */
    double number;
    const char *source;
    const char *prior;
    model_standing standing;
    int line;
    load_stage stage;
} setting;

/* The settings of one file, or of one call's overrides. */
typedef struct batch {
    draft *state;
    const entry_file *file; /* NULL for overrides */
    char prefix[NAME_CAPACITY];
    text_id origin;
    text_id last_source;
    int line_of[SECTION_COUNT][MAX_SECTION_FIELDS];
    model_error *error;
} batch;

/* A setting that names another entry loads it. */
model_status setting_apply(batch *from, const setting *item);

/* Notes where a slot's value came from. */
void setting_record(batch *from, slot place, const setting *item, double prior);

#endif
