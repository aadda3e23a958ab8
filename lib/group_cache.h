/* A system's cache of the groups that it is asked about often. It only saves time: a query gets the
 * same bits whether or not its group is in the cache.
 *
 * Groups are added to memory that is set aside when the system opens, and never change or leave.
 * So threads share the cache with no lock and no allocation. */
#ifndef LIB_GROUP_CACHE_H
#define LIB_GROUP_CACHE_H

#include "models/collective/prepared_call.h"

#include <stdatomic.h>
#include <string.h>

enum {
    CACHE_BUCKET_BITS = 10,
    CACHE_BYTES = 640 << 10, /* about 400 groups */
    QUERY_WORDS = sizeof(model_query) / sizeof(uint64_t)
};

typedef struct cached_group {
    uint64_t key[QUERY_WORDS];
    const struct cached_group *next; /* in its bucket */
    int sibling_count;
    const prepared_call *siblings[]; /* one for each way in which they lie on the fabric */
} cached_group;

typedef struct group_cache {
    _Atomic(const cached_group *) buckets[1 << CACHE_BUCKET_BITS];
    atomic_uchar misses[1 << CACHE_BUCKET_BITS]; /* since the bucket last gained a group */
    atomic_size_t used_bytes;
    uint64_t memory[];
} group_cache;

/* For free(). NULL if memory ran out. */
group_cache *group_cache_create(void);

/* Notes that a query which can be predicted was not found, and adds its group if that is often. */
void group_cache_count_miss(group_cache *cache, unsigned bucket, const cost_model *system,
                            const model_query *query);

/* The bytes of a query that do not tell groups apart: the size that is asked, and the padding. */
static const union {
    unsigned char bytes[sizeof(model_query)];
    uint64_t words[QUERY_WORDS];
} outside_key = {{
    /* clang-format off */
    [offsetof(model_query, bytes)] = 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff,
    [offsetof(model_query, twisted) + 1] = 0xff, 0xff, 0xff,
    [offsetof(model_query, tokens)] = 0xff, 0xff, 0xff, 0xff
    /* clang-format on */
}};

static inline uint64_t key_word(const model_query *query, int index)
{
    uint64_t word;
    memcpy(&word, (const char *)query + index * sizeof word, sizeof word);
    return word & ~outside_key.words[index];
}

/* Fibonacci hashing, of a sum in which each word is rotated by its own amount. */
static inline unsigned group_cache_bucket(const model_query *query)
{
    uint64_t sum = 0;
#pragma GCC unroll 32
    for (int i = 1; i < QUERY_WORDS; i++)
        sum += key_word(query, i) << 3 * i | key_word(query, i) >> (64 - 3 * i);
    return (unsigned)((sum ^ sum >> 32) * 0x9e3779b97f4a7c15 >> (64 - CACHE_BUCKET_BITS));
}

static inline bool has_key(const cached_group *group, const model_query *query)
{
#pragma GCC unroll 32
    for (int i = 1; i < QUERY_WORDS; i++)
        if (group->key[i] != key_word(query, i))
            return false;
    return true;
}

/* NULL if the query's group is not in the cache. The query need not be valid. */
static inline const cached_group *group_cache_find(group_cache *cache, unsigned bucket,
                                                   const model_query *query)
{
    const cached_group *at = atomic_load_explicit(&cache->buckets[bucket], memory_order_acquire);
    while (at && !has_key(at, query))
        at = at->next;
    return at;
}

/* False where prepared_call_predict() cannot tell. */
static inline bool cached_group_predict(const cached_group *group, int64_t bytes,
                                        model_prediction *prediction)
{
    prediction_start(prediction);
    for (int i = 0; i < group->sibling_count; i++)
        if (!prepared_call_predict(group->siblings[i], bytes, prediction))
            return false;
    return true;
}

#endif
