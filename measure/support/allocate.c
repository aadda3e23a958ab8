#include "measure/support/allocate.h"

#include "measure/support/errors.h"

#include <stdlib.h>

void *must_have(void *pointer)
{
    if (!pointer) {
        notify(NOTICE_FATAL, "out of memory");
        abort();
    }
    return pointer;
}

void *allocate(size_t count, size_t item_bytes)
{
    return must_have(calloc(count ? count : 1, item_bytes));
}

void *grow(void *items, size_t count, size_t item_bytes)
{
    /* The capacity is always the next power of two, so it need not be stored. */
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? must_have(realloc(items, (count ? 2 * count : 1) * item_bytes)) : items;
}
