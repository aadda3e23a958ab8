/* A Hugging Face config.json as a flat list of dotted keys, such as "text_config.hidden_size", and
 * functions that read typed values from it. */
#ifndef LIB_CONFIG_CONFIG_H
#define LIB_CONFIG_CONFIG_H

#include "database/text_pool.h"
#include "error.h"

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
    text_id key;
    text_id text;
    config_kind kind;
    int line;      /* 0 for a default, which is not in the file */
    bool was_read; /* keys that are never read are reported as not modelled */
} config_entry;

/* The first failure stays in `status` and `error`, so a caller reads on and checks once. */
typedef struct config {
    text_pool texts;
    config_entry *entries;
    size_t count;
    size_t capacity;
    const char *label; /* the file's name */
    const char *scope; /* a prefix for each key that is read: "text_config." or "" */
    model_status status;
    model_error *error;
} config;

/* Free the config whether or not this succeeds. */
void config_parse(config *file, const char *json, size_t length_bytes);
void config_free(config *file);

/* Adds "key=value key=value". Each is used only if the file has neither that key nor a synonym. */
void config_add_defaults(config *file, const char *defaults);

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
