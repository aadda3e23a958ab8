/* The algorithms that pass data along from rank to rank. */
#include "schedule.h"

/* Every rank starts a shard, so all links are full after one step. The slowest shard is one that
 * skips an inner hop and takes every outer one. */
static inline void circulate_shards(const group_links *group, const algorithm_description *costs,
                                    double passes, schedule *built)
{
    int last = group->level_count - 1;
    int inner = 0;
    while (!group->levels[inner].ring_steps)
        inner++;
    built->stages[inner].steps -= passes;
    built->stages[last].steps += passes;
    built->pipelined_share = 1 / (passes * (group->ranks - 1));
    built->copy_scale = 1 + costs->copy_cost * built->pipelined_share;
}

/* Each hop carries everything but one rank's shard, or the whole buffer from a root. Parallel
 * rings leave a unit at different ranks, so the outer hops relieve the inner links. */
refusal ring_schedule(const collective *call, schedule *built)
{
    const algorithm_description *costs = &library_of(call)->algorithms[ALGORITHM_RING];
    const group_links *group = &call->group;
    bool is_chain = call->pattern == PATTERN_ROOT_BUFFER;
    double passes = passes_of(call);
    double hop_bytes = is_chain ? 1 : passes * (1 - group->per_rank);
    for (int i = 0; i < group->level_count; i++) {
        const level *on = &group->levels[i];
        built->stages[i] = ring_stage(on, passes * on->ring_steps, hop_bytes * on->ring_share);
        built->extra_s += built->stages[i].steps * on->neighbour_s;
    }
    stage *outermost = &built->stages[group->level_count - 1];
    if (is_chain)
        outermost->traffic -= group->per_rank; /* the last rank sends nothing back to the root */
    else
        circulate_shards(group, costs, passes, built);
    built->local_steps = passes * (group->ranks - 1) - outermost->steps;
    built->kernel_bytes = hop_bytes;
    return REFUSAL_NONE;
}

/* A chain within each domain, and trees between the domains. Each NIC has one tree, so a domain
 * with few NICs is held to the rate of a few chains. */
refusal tree_schedule(const collective *call, schedule *built)
{
    const group_links *group = &call->group;
    double passes = passes_of(call);
    int chained = group->level_count - group->has_network;
    for (int i = 0; i < chained; i++) {
        const level *on = &group->levels[i];
        double links_per_rank = on->ring_steps * group->per_rank;
        built->stages[i] = ring_stage(on, passes * (on->fanout - 1), passes * links_per_rank);
        if (!group->has_network) /* with no NIC to start from, every chain has the same ends */
            built->stages[i].load = passes * on->ring_share * on->ring_load;
    }
    if (group->has_network) {
        const level *network = &group->levels[chained];
        built->stages[chained] = double_tree_stage(call, network, built);
        double trees = max(network->links * network->unit_ranks, 1);
        built->kernel_s_per_byte = s_per_byte_at(trees * library_of(call)->tree_rate_bytes_per_s);
        if (call->pattern == PATTERN_ROOT_BUFFER) /* every other unit needs the whole buffer */
            built->stages[chained].load = network->per_unit * network->ring_load;
    }
    built->kernel_bytes = passes;
    return REFUSAL_NONE;
}

/* A ring on each level in turn. With `along_axes`, a torus splits the buffer among its axes and
 * directions, which all run at once, so its steps are only its diameter. */
static void ring_on_each_level(const collective *call, bool along_axes, schedule *built)
{
    const group_links *group = &call->group;
    double passes = passes_of(call);
    for (int i = 0; i < group->level_count; i++) {
        const level *on = &group->levels[i];
        bool is_torus = along_axes && on->tier->topology == TOPOLOGY_TORUS;
        double steps = passes * (is_torus ? on->hops : on->fanout - 1);
        built->stages[i] = ring_stage(on, steps, passes * level_traffic(on));
        if (call->pattern == PATTERN_ROOT_BUFFER)
            built->stages[i].load = on->per_unit * on->ring_load;
        built->extra_s += is_torus ? 0 : steps * on->neighbour_s;
    }
    built->kernel_bytes = passes * (1 - group->per_rank);
    built->phased = true;
}

refusal hierarchical_schedule(const collective *call, schedule *built)
{
    ring_on_each_level(call, false, built);
    return REFUSAL_NONE;
}

refusal torus_schedule(const collective *call, schedule *built)
{
    if (call->group.levels[0].tier->topology != TOPOLOGY_TORUS)
        return REFUSAL_NOT_ON_TORUS;
    ring_on_each_level(call, true, built);
    return REFUSAL_NONE;
}

/* One partner at a time, at doubling distances. A count that is no power of two first folds its
 * odd members in. From a root it is a scatter and an all-gather. */
refusal halving_doubling_schedule(const collective *call, schedule *built)
{
    const group_links *group = &call->group;
    double passes = call->pattern == PATTERN_ROOT_BUFFER ? 2 : passes_of(call);
    for (int i = 0; i < group->level_count; i++) {
        const level *on = &group->levels[i];
        bool folds = (on->fanout & (on->fanout - 1)) != 0;
        double traffic = passes * level_traffic(on);
        double folded = folds ? passes * on->per_unit / 2 : 0;
        double partner_load =
            on->unit_ranks == 1 ? max(on->pair_load, on->ring_load) : on->ring_load;
        built->stages[i] =
            (stage){passes * log2_up(on->fanout), traffic, (traffic + folded) * partner_load};
        built->extra_s += passes * on->farthest_s;
    }
    built->kernel_bytes = passes * (1 - group->per_rank);
    built->phased = true;
    return REFUSAL_NONE;
}

/* A ring's traffic in a logarithmic number of steps, to ranks near and far. */
refusal pat_schedule(const collective *call, schedule *built)
{
    const algorithm_description *costs = &library_of(call)->algorithms[ALGORITHM_PAT];
    if (!call->group.has_network || call->group.level_count > 1)
        return REFUSAL_SEVERAL_RANKS_PER_DOMAIN;
    const level *on = &call->group.levels[0];
    built->stages[0] = ring_stage(on, log2_up(on->fanout), on->peer_share);
    built->extra_s = on->farthest_s + on->peers * costs->message_s;
    built->kernel_bytes = on->peer_share;
    return REFUSAL_NONE;
}
