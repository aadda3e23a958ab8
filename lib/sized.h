/* Public structs begin with their size, so that a caller built against an earlier or a later
 * header still works: fields that one side lacks are zero or are left alone. */
#ifndef LIB_SIZED_H
#define LIB_SIZED_H

#include <stdbool.h>
#include <string.h>

/* Above any struct's size for good, so a larger one was never initialised. */
enum {
    SIZED_MAX_BYTES = 4096
};

static inline size_t sized_bytes(const void *callers)
{
    return *(const size_t *)callers;
}

static inline bool sized_is_valid(const void *callers)
{
    return callers && sized_bytes(callers) > sizeof(size_t) &&
           sized_bytes(callers) <= SIZED_MAX_BYTES;
}

/* Copies all that both have, except the size. */
static inline void sized_copy(void *to, const void *from)
{
    size_t shared_bytes = sized_bytes(to) < sized_bytes(from) ? sized_bytes(to) : sized_bytes(from);
    memcpy((size_t *)to + 1, (const size_t *)from + 1, shared_bytes - sizeof(size_t));
}

/* Whether a later caller's struct sets a field past the end of ours. */
static inline bool sized_sets_more(const void *callers, size_t our_bytes)
{
    for (size_t i = our_bytes; i < sized_bytes(callers); i++)
        if (((const char *)callers)[i])
            return true;
    return false;
}

#endif
