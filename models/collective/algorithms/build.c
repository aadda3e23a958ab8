#include "schedule.h"

/* The load on a level's busiest link, when each rank passes a byte through it on average. */
static inline double passing_load(const collective *call, const level *on)
{
    if (call->pattern & SENDS) /* every link already carries a whole message */
        return 0;
    if (call->pattern == PATTERN_ROOT_SHARDS)
        return call->group.ranks * on->root_load;
    return max(call->query->skew, 1) * on->ring_load;
}

/* In a tree of links, such as PCIe's, what leaves a branch first crosses the links within it. */
static inline void add_passing_traffic(const collective *call, schedule *built)
{
    const group_links *group = &call->group;
    int last = group->level_count - 1;
    for (int i = last - 1; i >= 0; i--) {
        const level *on = &group->levels[i];
        double passing = 0;
        if (on->tier->carries_outer && on[1].tier == on->tier + 1)
            passing += built->stages[i + 1].traffic;
        if (on->tier->carries_network && group->has_network)
            passing += built->stages[last].traffic;
        if (passing <= 0)
            continue;
        built->stages[i].traffic += passing;
        built->stages[i].load += passing * passing_load(call, on);
    }
}

/* A switch, unlike an array of pointers, lets the compiler inline each algorithm's function. */
#define BUILD_CASE(value, word, help, id, build, ...)                                              \
    case id:                                                                                       \
        refused = build(call, built);                                                              \
        break;

refusal schedule_build(const collective *call, algorithm_id which, schedule *built)
{
    built->extra_s = built->local_steps = built->kernel_bytes = built->kernel_s_per_byte = 0;
    built->pipelined_share = built->copy_scale = 1;
    built->phased = false;
    refusal refused = REFUSAL_NOT_FOR_OP;
    switch (which) {
        ALGORITHMS(BUILD_CASE)
    }
    if (!refused && call->group.has_passing_traffic)
        add_passing_traffic(call, built);
    return refused;
}
