#include "group_cache.h"

#include <stdlib.h>

/* Adding a group takes as long as it then saves in about this many queries. So a search that asks
 * each group only a few times, as a fit does, loses little. */
enum {
    MISSES_TO_ADD = 48
};

/* The memory for groups is left untouched, so that it is not resident until it is used. */
group_cache *group_cache_create(void)
{
    group_cache *fresh = malloc(sizeof *fresh + CACHE_BYTES);
    if (fresh)
        memset(fresh, 0, sizeof *fresh);
    return fresh;
}

/* NULL if there is no room. The size is a multiple of 8. */
static void *take_memory(group_cache *cache, size_t size_bytes)
{
    size_t start = atomic_fetch_add_explicit(&cache->used_bytes, size_bytes, memory_order_relaxed);
    return start + size_bytes <= CACHE_BYTES ? (char *)cache->memory + start : NULL;
}

static const prepared_call *prepare_sibling(group_cache *cache, const cost_model *system,
                                            const model_query *query, int64_t first)
{
    collective call;
    candidate_costs all;
    if (collective_resolve(&call, system, query, &(group_members){.first = first}) ||
        cost_candidates(&call, &all))
        return NULL;
    prepared_call *prepared = take_memory(cache, prepared_call_size_bytes(&call, &all));
    if (prepared)
        prepared_call_build(prepared, &call, &all);
    return prepared;
}

static cached_group *prepare_group(group_cache *cache, const cost_model *system,
                                   const model_query *query)
{
    int64_t firsts[MAX_DISTINCT_SIBLINGS];
    int count = distinct_siblings(system, query, false, firsts);
    cached_group *group = take_memory(cache, sizeof *group + (size_t)count * sizeof(uint64_t));
    if (!group)
        return NULL;
    for (int i = 0; i < QUERY_WORDS; i++)
        group->key[i] = key_word(query, i);
    group->sibling_count = count;
    for (int i = 0; i < count; i++) {
        group->siblings[i] = prepare_sibling(cache, system, query, firsts[i]);
        if (!group->siblings[i])
            return NULL;
    }
    return group;
}

/* The last quarter is kept for the most common groups, so that they stay quick after a search over
 * thousands of others. */
static bool has_room_for(group_cache *cache, const model_query *query)
{
    bool is_common = !(query->ranks & (query->ranks - 1)) && !query->stride;
    return atomic_load_explicit(&cache->used_bytes, memory_order_relaxed) <
           (is_common ? CACHE_BYTES : CACHE_BYTES / 4 * 3);
}

/* Threads may lose each other's counts, or add one group twice. Neither changes an answer. */
void group_cache_count_miss(group_cache *cache, unsigned bucket, const cost_model *system,
                            const model_query *query)
{
    if (!has_room_for(cache, query))
        return;
    int misses = atomic_load_explicit(&cache->misses[bucket], memory_order_relaxed) + 1;
    atomic_store_explicit(&cache->misses[bucket], misses % MISSES_TO_ADD, memory_order_relaxed);
    cached_group *group = misses == MISSES_TO_ADD ? prepare_group(cache, system, query) : NULL;
    if (!group)
        return;
    group->next = atomic_load(&cache->buckets[bucket]);
    while (!atomic_compare_exchange_weak(&cache->buckets[bucket], &group->next, group))
        continue;
}
