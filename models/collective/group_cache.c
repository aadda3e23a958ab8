#include "group_cache.h"

#include <string.h>

/* Puts the curves of the query's group at `first_curve`, unless it cannot run or they don't fit. */
static cached_group cache_group(group_cache *cache, int first_curve, const cost_model *system,
                                const model_query *query)
{
    collective call;
    cost_curve curves[MAX_CANDIDATES];
    if (query->ranks == 1 || collective_resolve(&call, system, query, &(group_members){0}))
        return (cached_group){0};
    if (query->kernel && !call.schemes) /* it falls back, and shares the library's curves */
        return cache->groups[query->op][lowest_bit((unsigned)query->ranks)];
    candidate_costs all;
    if (cost_candidates(&call, &all) || !(all.used_rows & LIBRARY_ROWS))
        return (cached_group){0};
    int count = cost_curves_build(&call, &all, curves);
    if (first_curve + count > CACHE_MAX_CURVES)
        return (cached_group){0};
    memcpy(&cache->curves[first_curve], curves, (size_t)count * sizeof *curves);
    /* A p2p's placement is its two ends, which says nothing of the group's nodes. */
    int nodes = call.pattern == PATTERN_ONE_PAIR ? 0 : collective_nodes(&call);
    cached_group cached = {nodes, (unsigned short)first_curve, .curve_count = (unsigned short)count,
                           .position = group_position_of(query->ranks, collective_nodes(&call))};
    prepared_interval_build(&cached.interval, &call, curves, count, &all);
    return cached;
}

/* Whether ranks that are spread evenly lie as those on accelerators 0, 1, 2, ... do. */
static bool packs_evenly(const fabric *system, int ranks)
{
    model_query query = {.size = sizeof query, .ranks = ranks};
    placement even;
    placement packed;
    return !place_by_count(system, &query, &even) &&
           !place_members(system, &query, &(member_set){.count = ranks, .stride = 1}, &packed) &&
           placements_match(system, &even, &packed);
}

void group_cache_build(group_cache *built, const cost_model *system)
{
    built->correction = system->correction;
    built->max_packed_ranks = 1;
    while (built->max_packed_ranks < 1 << CACHE_MAX_LOG2_RANKS &&
           packs_evenly(&system->fabric, 2 * built->max_packed_ranks))
        built->max_packed_ranks *= 2;
    int used = 0;
    for (int op = 0; op < CACHED_OPS; op++) {
        for (int log2_ranks = 0; log2_ranks <= CACHE_MAX_LOG2_RANKS; log2_ranks++) {
            model_query query = {.size = sizeof query, .op = op, .ranks = 1 << log2_ranks};
            built->groups[op][log2_ranks] = cache_group(built, used, system, &query);
            used += built->groups[op][log2_ranks].curve_count;
        }
    }
    for (int kernel = 1; kernel <= CACHED_KERNELS; kernel++) {
        for (int log2_ranks = 0; log2_ranks <= CACHE_MAX_LOG2_RANKS; log2_ranks++) {
            model_query query = {.size = sizeof query, .ranks = 1 << log2_ranks, .kernel = kernel};
            cached_group *cached = &built->kernel_groups[kernel - 1][log2_ranks];
            *cached = cache_group(built, used, system, &query);
            used = max_int(used, cached->first_curve + cached->curve_count);
        }
    }
}

bool group_cache_predict_corrected(const group_cache *cache, const cached_group *group,
                                   const model_query *query, model_prediction *prediction)
{
    correction_blend blend;
    correction_blend_at(&blend, cache->correction, query->op, query->ranks, group->position);
    double bytes = (double)query->bytes;
    return prepared_corrected_predict(&group->interval, &cache->curves[group->first_curve],
                                      correction_remap(&blend, bytes), bytes, prediction);
}
