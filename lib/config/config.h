/* A Hugging Face config.json as a flat list of dotted keys, such as "text_config.hidden_size", and
 * functions that read typed values from it. */
#ifndef LIB_CONFIG_CONFIG_H
#define LIB_CONFIG_CONFIG_H

#include "arena.h"
#include "error.h"
#include "transformer.h"

enum {
    CONFIG_MAX_BYTES = 8 << 20
};

typedef enum config_kind {
    CONFIG_SCALAR,
    CONFIG_NULL,
    CONFIG_LIST, /* the entry's text is the list's scalars, joined by commas */
    CONFIG_OBJECT
} config_kind;

typedef struct config_entry {
    struct config_entry *next;
    const char *text;
    config_kind kind;
    int line;      /* 0 for a default, which is not in the file */
    bool was_read; /* keys that are never read are reported as not modelled */
    char key[];
} config_entry;

/* What a Hugging Face model_type implies about a model, though its config.json does not say. */
enum {
    PLAIN_MLP = 1 << 0, /* two matrices and no gate */
    BIASES = 1 << 1,
    DROPOUT = 1 << 2,
    TIED = 1 << 3,
    QK_NORM = 1 << 4,
    LEARNED_POSITIONS = 1 << 5,
    FOURFOLD_MLP = 1 << 6, /* the MLP's width defaults to 4 x hidden_size */
    MULTI_QUERY = 1 << 7,
    EXPERTS = 1 << 8,
    NARROW_EXPERTS = 1 << 9,     /* an expert's width is moe_intermediate_size */
    SHARED_EXPERT = 1 << 10,     /* one shared expert, as wide as a routed one */
    LATENT = 1 << 11,            /* multi-head latent attention (MLA) */
    WINDOW_ON_REQUEST = 1 << 12, /* sliding_window applies only with use_sliding_window */
    PARALLEL_BLOCKS = 1 << 13,   /* attention and the MLP read the same input */
    OUTPUT_GATE = 1 << 14,       /* full attention's output is gated */
    SINKS = 1 << 15,
    MXFP4 = 1 << 16 /* it is published with its experts in MXFP4 */
};

typedef struct family {
    const char *model_types; /* with spaces between them */
    unsigned traits;         /* the flags above */
    int head_width;          /* the default head_dim; 0 means hidden_size / heads */
    int global_every;        /* every nth layer has full attention, not a window; 0 if none has */
    const char *defaults;    /* transformers' values for absent keys: "key=value key=value" */
} family;

/* Only the first failure is put in `error`, so a caller reads on and checks once. */
typedef struct config {
    arena memory;
    config_entry *first;
    config_entry *last;
    const char *label; /* the file's name */
    const char *scope; /* a prefix for each key that is read: "text_config." or "" */
    family family;
    model_transformer *transformer; /* what it is read into */
    bool has_failed;
    model_error *error;
} config;

/* The steps of reading a file, in order. */
void config_parse(config *file, const char *json, size_t length_bytes);
void refuse_other_architectures(config *file);
void choose_family(config *file);
void read_shape(config *file, architecture *model);
void note_unmodelled(config *file);

/* Adds an entry after the others. */
void config_add(config *file, const char *key, const char *text, config_kind kind, int line);

/* A blank note on the transformer, for error_set() to fill. NULL if it has no room for more. */
model_error *config_note(config *file);

/* Marks the file as failed. Returns where to write the cause, which is NULL after the first. */
model_error *config_fail(config *file);

/* Below, `keys` lists the synonyms of one key, with spaces between them and the usual one first. */

/* Marks the entry as read and returns it, even if it is null. Returns NULL if there is none. */
const config_entry *config_find(config *file, const char *keys);

/* As config_find(), but a null value counts as absent. */
const config_entry *config_value(config *file, const char *keys);

const char *config_text(config *file, const char *keys, const char *fallback);
double config_number(config *file, const char *keys, double fallback);
bool config_flag(config *file, const char *keys, bool fallback);

/* A whole number from 0 to `maximum`. */
int config_count(config *file, const char *keys, int maximum, int fallback);

/* A required whole number from 1 to `maximum`. It is 1 after a failure, so it is safe to divide. */
int config_size(config *file, const char *keys, int maximum);

/* Fails because a required key is absent or null, and points out a misspelling of it. */
void config_missing(config *file, const char *keys);

/* Fails with "file:line: key " and the cause. */
void config_refuse(config *file, const char *keys, const char *format, ...) PRINTF_LIKE(3);

/* An entry's key without the scope's prefix; NULL if the entry is outside the scope. */
const char *config_key(const config *file, const config_entry *entry);

/* Whether `word` is one of `words`, which have spaces between them. */
bool is_among(const char *word, const char *words);

#endif
