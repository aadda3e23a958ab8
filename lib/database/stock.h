/* The stock database: the YAML files of hwdb/, which the build embeds in the library. */
#ifndef LIB_DATABASE_STOCK_H
#define LIB_DATABASE_STOCK_H

#include <stddef.h>

typedef struct stock_file {
    const char *entry; /* such as "systems/dgx-h100" */
    const unsigned char *yaml;
    size_t length_bytes;
} stock_file;

/* In alphabetical order, ending with a NULL entry. */
extern const stock_file stock_files[];

#endif
