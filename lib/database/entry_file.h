/* Finding and reading the YAML of a system or one of its parts, by name or by path. */
#ifndef LIB_DATABASE_ENTRY_FILE_H
#define LIB_DATABASE_ENTRY_FILE_H

#include "draft.h"

/* A file of hwdb/, which the build embeds in the library. */
typedef struct stock_file {
    const char *entry; /* folder/name, such as "systems/dgx-h100" */
    const char *folder;
    const char *name;
    const unsigned char *yaml;
    size_t length_bytes;
} stock_file;

/* In alphabetical order, ending with a NULL entry. */
extern const stock_file stock_files[];

/* The folder of hwdb/ that holds a kind of entry; NULL if `part` is out of range. */
const char *part_folder(model_part part);

/* `parent` is the file that names the entry, or NULL. A relative path starts from its folder. */
document *entry_file_read(draft *state, model_part part, const char *name_or_path,
                          const document *parent, model_error *error);

/* hwdb/migrations/0.1.yaml */
document *migration_file_read(draft *state, model_error *error);

/* Reads at most `limit_bytes` + 1 bytes, so that the caller can tell a file that is too long. Free
 * `bytes` whether or not this succeeds. */
model_status read_up_to(const char *path, size_t limit_bytes, char **bytes, size_t *length_bytes,
                        model_error *error);

#endif
