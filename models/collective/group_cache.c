#include "group_cache.h"

#include <string.h>

/* Puts the curves of the query's group at `first_curve`, unless it cannot run or they don't fit. */
static cached_group cache_group(group_cache *cache, int first_curve, const cost_model *system,
                                const model_query *query)
{
    collective call;
    cost_curve curves[MAX_CANDIDATES];
    if (query->ranks == 1 || collective_resolve(&call, system, query, NULL, NULL))
        return (cached_group){0};
    int count = cost_curves_build(&call, curves);
    if (first_curve + count > CACHE_MAX_CURVES)
        return (cached_group){0};
    memcpy(&cache->curves[first_curve], curves, (size_t)count * sizeof *curves);
    /* A p2p's placement is its two ends, which says nothing of the group's nodes. */
    int nodes = call.pattern == PATTERN_ONE_PAIR ? 0 : collective_nodes(&call);
    return (cached_group){nodes, (unsigned short)first_curve, (unsigned short)count};
}

void group_cache_build(group_cache *built, const cost_model *system)
{
    int used = 0;
    for (int op = 0; op < OP_COUNT; op++) {
        for (int log2_ranks = 0; log2_ranks <= CACHE_MAX_LOG2_RANKS; log2_ranks++) {
            model_query query = {.size = sizeof query, .op = op, .ranks = 1 << log2_ranks};
            built->groups[op][log2_ranks] = cache_group(built, used, system, &query);
            used += built->groups[op][log2_ranks].curve_count;
        }
    }
}
