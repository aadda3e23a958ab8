#include "text_pool.h"

#include <stdlib.h>
#include <string.h>

static bool append(text_pool *pool, const char *text)
{
    size_t length_bytes = strlen(text) + 1;
    size_t needed_bytes = pool->used_bytes + length_bytes;
    if (needed_bytes > pool->capacity_bytes && !pool->out_of_memory) {
        size_t capacity_bytes = 2 * needed_bytes + 1024;
        char *grown = capacity_bytes <= UINT32_MAX ? realloc(pool->bytes, capacity_bytes) : NULL;
        pool->out_of_memory = !grown;
        if (grown) {
            pool->bytes = grown;
            pool->capacity_bytes = capacity_bytes;
        }
    }
    if (pool->out_of_memory)
        return false;
    memcpy(pool->bytes + pool->used_bytes, text, length_bytes);
    pool->used_bytes = needed_bytes;
    return true;
}

text_id text_pool_add(text_pool *pool, const char *text)
{
    if (pool->used_bytes == 0)
        append(pool, "");
    text_id id = (text_id)pool->used_bytes;
    return append(pool, text) ? id : 0;
}

void text_pool_extend(text_pool *pool, const char *text)
{
    if (pool->out_of_memory)
        return;
    pool->used_bytes--;
    append(pool, text);
}

bool text_pool_copy(text_pool *copy, const text_pool *pool)
{
    size_t capacity_bytes = pool->used_bytes + 1024;
    *copy = (text_pool){malloc(capacity_bytes), pool->used_bytes, capacity_bytes, false};
    if (copy->bytes && pool->bytes)
        memcpy(copy->bytes, pool->bytes, pool->used_bytes);
    return copy->bytes;
}
