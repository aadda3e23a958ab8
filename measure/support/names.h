/* Numbers distinct names in the order in which they are met. */
#ifndef MEASURE_NAMES_H
#define MEASURE_NAMES_H

#include "measure/support/errors.h"

#include <jansson.h>

/* Starts as all zeros. */
typedef struct name_list {
    char **names;
    size_t count;
    json_t *positions; /* serves as a hash table from a name to its position */
} name_list;

bool name_list_has(const name_list *list, const char *name);

/* The position of `name`. A new one is copied to the end of the list. */
size_t name_list_position(name_list *list, const char *name);

/* The list's own copy of `name`, which lasts until the list is cleared. */
const char *name_list_keep(name_list *list, const char *name);

/* Adds a sentence, unless the list has it. */
PRINTF_LIKE(2) void name_list_add(name_list *list, const char *format, ...);

void name_list_clear(name_list *list);

#endif
