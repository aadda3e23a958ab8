/* Finding and reading the YAML of a system, link, accelerator or library, by name or by path. */
#ifndef LIB_DATABASE_ENTRY_FILE_H
#define LIB_DATABASE_ENTRY_FILE_H

#include <flitwise/model.h>

typedef struct entry_file {
    const struct entry_file *parent; /* the file that named this one */
    const char *label;               /* the path as the user knows it, or the stock entry */
    const unsigned char *yaml;
    size_t length_bytes;
    bool is_stock;
    const struct document *migration; /* NULL unless an old calibration is, or names, this file */
    char *path;                       /* owned; NULL unless it is on disk */
    char *real_path;                  /* owned; canonical, to detect a cycle of `extends` */
    void *buffer;                     /* owned */
} entry_file;

/* A relative path starts from the parent's folder. Close the file whether or not this succeeds. */
model_status entry_file_open(entry_file *file, model_part part, const char *name_or_path,
                             const entry_file *parent, model_error *error);

void entry_file_close(entry_file *file);

/* Reads at most `limit_bytes` + 1 bytes, so that the caller can tell a file that is too long. Free
 * `bytes` whether or not this succeeds. */
model_status read_up_to(const char *path, size_t limit_bytes, char **bytes, size_t *length_bytes,
                        model_error *error);

#endif
