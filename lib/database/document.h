/* A YAML file of the database, or one call's overrides, as a list of dotted keys and values. */
#ifndef LIB_DATABASE_DOCUMENT_H
#define LIB_DATABASE_DOCUMENT_H

#include "arena.h"

enum {
    DOCUMENT_MAX_BYTES = 256 * 1024,
    NAME_CAPACITY = 128 /* of every buffer for a dotted key */
};

typedef struct key_setting {
    const char *key;  /* such as "tiers.network.nics" */
    const char *text; /* a list's items are joined by semicolons; an inner list's by spaces */
    double number;    /* an override's value, if `text` is NULL */
    const char *source;
    const char *prior; /* the value that a fit starts from; NULL if none is stated */
    model_standing standing;
    int line;  /* 0 for an override */
    int stage; /* when the loader applies it */
    struct key_setting *next;
} key_setting;

typedef struct document {
    const char *label;                /* the path as the user knows it, or the stock entry */
    const char *real_path;            /* NULL unless it is on disk */
    const struct document *parent;    /* the file that named this one */
    const struct document *migration; /* NULL unless an old calibration is, or names, this file */
    bool is_stock;
    bool is_migration;
    key_setting *first;
    key_setting *last;
    key_setting default_name; /* the file's own name, for an entry that states none */
} document;

/* These keep their results, and copies of the texts that they are given, in `memory`. */
document *document_create(arena *memory, const char *label, const document *parent,
                          model_error *error);
bool document_add(arena *memory, document *file, key_setting item, model_error *error);
bool document_parse(arena *memory, document *file, const char *yaml, size_t length_bytes,
                    model_error *error);

#endif
