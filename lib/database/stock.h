/* The database that is built into the library. */
#ifndef LIB_STOCK_H
#define LIB_STOCK_H

#include <flitwise/model.h>

typedef struct stock_file {
    const char *entry; /* such as "systems/dgx-h100" */
    const unsigned char *yaml;
    size_t length_bytes;
} stock_file;

/* In alphabetical order, ending with a NULL entry. */
extern const stock_file stock_files[];

const char *part_folder(model_part part);

/* Case, hyphens and underscores do not matter. NULL if there is none. */
const stock_file *stock_find(model_part part, const char *name);

#endif
