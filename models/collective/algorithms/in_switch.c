/* The algorithms in which switches reduce: NVLS in a scale-up domain, and SHARP in the network. */
#include "schedule.h"

static inline bool switches_can_reduce(const model_query *query)
{
    return !operations[query->op].reduces || datatypes[query->datatype].reduces_in_switch;
}

/* Every rank sends its buffer to the switch. In an all-reduce, each of up to `nvls_heads` ranks
 * then sends its shard of the result to be multicast. */
static inline refusal reduce_in_domain(const collective *call, schedule *built)
{
    const group_links *group = &call->group;
    const level *on = &group->levels[0];
    if (group->level_count - group->has_network != 1 || !on->tier->reduction)
        return REFUSAL_NO_SWITCH_REDUCTION;
    if (!switches_can_reduce(call->query))
        return REFUSAL_DATATYPE;
    bool multicasts = call->pattern == PATTERN_TWO_PASSES;
    if (!multicasts && on->fanout > library_of(call)->nvls_shard_ranks)
        return REFUSAL_TOO_MANY_SHARDS;
    double heads = library_of(call)->nvls_heads;
    double shard = group->has_network ? group->levels[1].per_unit : group->per_rank;
    built->stages[0] = ring_stage(on, 1, multicasts ? 1 + shard : 1);
    if (multicasts && shard * heads < 1)
        built->stages[0].load = (1 + 1 / heads) * on->ring_load;
    built->kernel_bytes = 1;
    return REFUSAL_NONE;
}

/* Each byte crosses a NIC once each way. */
static inline refusal reduce_in_network(const collective *call, schedule *built)
{
    int last = call->group.level_count - 1;
    const level *on = &call->group.levels[last];
    if (!call->group.has_network)
        return REFUSAL_ONE_DOMAIN;
    if (!on->tier->reduction)
        return REFUSAL_NO_NETWORK_REDUCTION;
    if (!switches_can_reduce(call->query))
        return REFUSAL_DATATYPE;
    built->stages[last] = ring_stage(on, 1, on->per_unit);
    built->extra_s += on->farthest_s;
    return REFUSAL_NONE;
}

/* Between domains, NVLS leaves the reduction to SHARP. */
refusal nvls_schedule(const collective *call, schedule *built)
{
    if (call->group.has_network) {
        availability sharp = library_of(call)->algorithms[ALGORITHM_SHARP].use;
        bool forced = call->query->algorithm == MODEL_ALGORITHM_NVLS;
        if (sharp == USE_OFF || (sharp == USE_ON_REQUEST && !forced))
            return REFUSAL_NO_NETWORK_REDUCTION;
        refusal refused = reduce_in_network(call, built);
        if (refused)
            return refused;
    }
    return reduce_in_domain(call, built);
}

refusal nvls_tree_schedule(const collective *call, schedule *built)
{
    if (!call->group.has_network)
        return REFUSAL_ONE_DOMAIN;
    refusal refused = reduce_in_domain(call, built);
    if (refused)
        return refused;
    const level *network = &call->group.levels[1];
    double heads = library_of(call)->nvls_heads;
    built->stages[1] = double_tree_stage(call, network, built);
    if (network->unit_ranks > heads) /* only that many ranks of a domain drive NICs */
        built->stages[1].load *= network->unit_ranks / heads;
    return REFUSAL_NONE;
}

/* The ranks of a domain exchange shards in one step a pass, and the network reduces the shards. */
refusal sharp_schedule(const collective *call, schedule *built)
{
    const group_links *group = &call->group;
    double passes = passes_of(call);
    for (int i = 0; i < group->level_count - 1; i++)
        built->stages[i] =
            ring_stage(&group->levels[i], passes, passes * level_traffic(&group->levels[i]));
    built->kernel_bytes = passes * (1 - group->per_rank);
    return reduce_in_network(call, built);
}
