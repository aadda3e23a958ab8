/* Opens each system or model once, however many rows name it. */
#ifndef CLI_COMMON_OPEN_CACHE_H
#define CLI_COMMON_OPEN_CACHE_H

#include "measure/support/names.h"

#include <flitwise/model.h>

typedef struct cached_kind {
    const char *plural; /* for the message that there are too many */
    size_t max_count;
    void *(*open)(const char *name, const void *context, model_error *error); /* NULL on failure */
    void (*close)(void *opened);
} cached_kind;

/* Set `kind` and `context`, which must outlive it; the rest starts as zeros. */
typedef struct open_cache {
    const cached_kind *kind;
    const void *context;
    name_list names;
    struct cache_entry *entries; /* one for each name */
} open_cache;

/* The cache owns the result. NULL on failure, which is remembered too. */
const void *open_cache_get(open_cache *cache, const char *name, model_error *error);
void open_cache_clear(open_cache *cache);

#endif
