/* A cache of precomputed groups: those of 2, 4, 8, ... ranks with every option at its default,
 * but for the kernel of an all-reduce.
 * It only saves time. A query gets the same answer whether or not its group is in the cache. */
#ifndef MODELS_COLLECTIVE_GROUP_CACHE_H
#define MODELS_COLLECTIVE_GROUP_CACHE_H

#include "prepared_interval.h"

enum {
    CACHED_OPS = MODEL_P2P + 1, /* the rest need a shape of tokens */
    CACHED_KERNELS = MODEL_KERNEL_PUSH,
    CACHE_MAX_LOG2_RANKS = 20,
    CACHE_MAX_CURVES = 1280 + 192
};

typedef struct cached_group {
    int nodes;
    unsigned short first_curve;
    unsigned short curve_count; /* 0 if the group is not in the cache */
    group_position position;
    prepared_interval interval;
} cached_group;

typedef struct group_cache {
    const correction *correction; /* the system's, or NULL */
    int max_packed_ranks;         /* up to this count, a stride of 1 makes no difference */
    cached_group groups[CACHED_OPS][CACHE_MAX_LOG2_RANKS + 1];
    cached_group kernel_groups[CACHED_KERNELS][CACHE_MAX_LOG2_RANKS + 1]; /* after the library */
    cost_curve curves[CACHE_MAX_CURVES];
} group_cache;

void group_cache_build(group_cache *built, const cost_model *system);

/* The query's group, or NULL if it is not in the cache. This looks only at `op`, `ranks`, `nodes`,
 * `datatype`, `kernel`, `stride` and `siblings`, which need not be valid. The caller sees to it
 * that no other option is set. */
static inline const cached_group *group_cache_find(const group_cache *cache,
                                                   const model_query *query)
{
    unsigned ranks = (unsigned)query->ranks;
    if (ranks - 1 >= 1U << CACHE_MAX_LOG2_RANKS || (ranks & (ranks - 1)) ||
        (unsigned)query->op >= CACHED_OPS || (unsigned)query->datatype >= DATATYPE_COUNT ||
        !datatypes[query->datatype].reduces_in_switch ||
        (unsigned)(query->stride | query->siblings) > 1 ||
        (query->stride && query->ranks > cache->max_packed_ranks))
        return NULL;
    const cached_group *found = &cache->groups[query->op][lowest_bit(ranks)];
    if (query->kernel) {
        if ((unsigned)query->kernel > CACHED_KERNELS || query->op != MODEL_ALL_REDUCE)
            return NULL;
        found = &cache->kernel_groups[query->kernel - 1][lowest_bit(ranks)];
    }
    return found->curve_count && (!query->nodes || query->nodes == found->nodes) ? found : NULL;
}

bool group_cache_predict_corrected(const group_cache *cache, const cached_group *group,
                                   const model_query *query, model_prediction *prediction);

/* False if it cannot tell, as at a few sizes of a calibrated system. */
static inline bool group_cache_predict(const group_cache *cache, const cached_group *group,
                                       const model_query *query, model_prediction *prediction)
{
    if (cache->correction)
        return group_cache_predict_corrected(cache, group, query, prediction);
    const cost_curve *curves = &cache->curves[group->first_curve];
    int64_t bytes = query->bytes;
    cheapest_cost best = prepared_interval_predict(&group->interval, curves, bytes, prediction);
    cost_curve_predict(&curves[best.index], (double)bytes, best.time_s, prediction);
    return true;
}

#endif
