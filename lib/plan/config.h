/* A config.json, flattened into dotted keys, and typed reads of them. */
#ifndef LIB_PLAN_CONFIG_H
#define LIB_PLAN_CONFIG_H

#include "database/text_pool.h"
#include "error.h"

enum {
    CONFIG_MAX_BYTES = 8 << 20
};

typedef enum config_kind {
    CONFIG_SCALAR,
    CONFIG_NULL,
    CONFIG_LIST, /* its text is its scalars, joined by commas */
    CONFIG_OBJECT
} config_kind;

typedef struct config_entry {
    text_id key;
    text_id text;
    config_kind kind;
    int line; /* 0 for a default */
    bool was_read;
} config_entry;

/* The first failure stays in `status`. Later reads give their fallbacks, and keep its message. */
typedef struct config {
    text_pool texts;
    config_entry *entries;
    size_t count;
    size_t capacity;
    const char *label; /* the file's name */
    const char *scope; /* "text_config." or "", in front of each key that is read */
    model_status status;
    model_error *error;
} config;

/* Free the config whether or not this succeeds. */
void config_parse(config *file, const char *json, size_t length_bytes);
void config_free(config *file);

/* Adds "key=value key=value" to the scope. Each is found only if the file has no synonym of it. */
void config_add_defaults(config *file, const char *defaults);

/* In these, `keys` are synonyms with spaces between them, the usual one first. */

/* An entry that is there, even as null; NULL if none is. */
const config_entry *config_find(config *file, const char *keys);

/* The same, but null counts as absent. */
const config_entry *config_value(config *file, const char *keys);

const char *config_text(config *file, const char *keys, const char *fallback);
double config_number(config *file, const char *keys, double fallback);
bool config_flag(config *file, const char *keys, bool fallback);

/* From 0 to `most`. */
int config_count(config *file, const char *keys, int most, int fallback);

/* From 1 to `most`. It is 1 after a failure, so that arithmetic on it is safe. */
int config_size(config *file, const char *keys, int most);

void config_missing(config *file, const char *keys);

/* Fails with "file:line: key " and the cause. */
void config_refuse(config *file, const char *keys, const char *format, ...) PRINTF_LIKE(3);

/* An entry's key within the scope; NULL if it is outside. */
const char *config_key(const config *file, const config_entry *entry);

/* Whether `word` is one of `words`, which have spaces between them. */
bool is_among(const char *word, const char *words);

#endif
