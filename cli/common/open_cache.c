#include "common/open_cache.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"

#include <stdlib.h>

typedef struct cache_entry {
    void *opened;
    model_error error; /* why `opened` is NULL */
} cache_entry;

const void *open_cache_get(open_cache *cache, const char *name, model_error *error)
{
    const cached_kind *kind = cache->kind;
    size_t known = cache->names.count;
    if (known == kind->max_count && !name_list_has(&cache->names, name)) {
        error_set(error, "more than %zu different %s are named", kind->max_count, kind->plural);
        return NULL;
    }
    size_t position = name_list_position(&cache->names, name);
    if (position == known) {
        cache->entries = grow(cache->entries, known, sizeof *cache->entries);
        cache_entry *added = &cache->entries[position];
        added->opened = kind->open(name, cache->context, &added->error);
    }
    const cache_entry *entry = &cache->entries[position];
    if (!entry->opened)
        *error = entry->error;
    return entry->opened;
}

void open_cache_clear(open_cache *cache)
{
    for (size_t i = 0; i < cache->names.count; i++)
        cache->kind->close(cache->entries[i].opened);
    name_list_clear(&cache->names);
    free(cache->entries);
    cache->entries = NULL;
}
