/* Allocation for commands, which have nothing better to do than stop when memory runs out. */
#ifndef MEASURE_ALLOCATE_H
#define MEASURE_ALLOCATE_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Returns `pointer`, or ends the program if it is NULL. */
void *must_have(void *pointer);

/* Zeroed memory for `count` items. */
void *allocate(size_t count, size_t item_bytes);

/* Returns `items`, moved if need be, with room for one more after the first `count`.
 * Start from NULL and 0, and add one item at a time. */
void *grow(void *items, size_t count, size_t item_bytes);

#endif
