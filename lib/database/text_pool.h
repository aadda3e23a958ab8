/* Strings in one block, referred to by offset so that the block can grow and be copied whole. */
#ifndef LIB_DATABASE_TEXT_POOL_H
#define LIB_DATABASE_TEXT_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint32_t text_id; /* 0 is the empty string */

typedef struct text_pool {
    char *bytes;
    size_t used_bytes;
    size_t capacity_bytes;
    bool out_of_memory; /* once set, every string added reads as empty */
} text_pool;

text_id text_pool_add(text_pool *pool, const char *text);

/* Lengthens the string that was added last. */
void text_pool_extend(text_pool *pool, const char *text);

bool text_pool_copy(text_pool *copy, const text_pool *pool);

/* Valid until the pool next grows. */
static inline const char *text_of(const text_pool *pool, text_id id)
{
    return id ? pool->bytes + id : "";
}

#endif
