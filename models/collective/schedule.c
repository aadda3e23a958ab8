#include "schedule.h"

#include "models/arithmetic.h"

#include "routing.h"

/* An all-reduce is a reduce-scatter and then an all-gather. */
static inline double passes_of(model_op op)
{
    return op == MODEL_ALL_REDUCE ? 2 : 1;
}

static inline stage ring_stage(const level *on, double steps, double traffic)
{
    return (stage){steps, traffic, traffic * on->ring_load};
}

/* (k - 1) / k: what a member lacks of a buffer split among k. */
static inline double others_share(int members)
{
    return (members - 1.0) / members;
}

/* Every rank starts a shard, so all links are full after one step. The slowest shard is one that
 * skips an inner hop and takes every outer one. */
static inline void circulate_shards(const view *group, const method_description *costs,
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

/* Each hop carries everything but one rank's share, or the whole buffer from a root. Parallel
 * rings leave a unit at different ranks, so the outer hops relieve the inner links. */
static inline void ring(const view *group, const method_description *costs, model_op op,
                        schedule *built)
{
    double passes = passes_of(op);
    double hop_bytes = is_rooted(op) ? 1 : passes * (1 - group->per_rank);
    for (int i = 0; i < group->level_count; i++) {
        const level *on = &group->levels[i];
        built->stages[i] = ring_stage(on, passes * on->ring_steps, hop_bytes * on->ring_share);
        built->extra_s += built->stages[i].steps * on->neighbour_s;
    }
    stage *outermost = &built->stages[group->level_count - 1];
    double steps = passes * (group->ranks - 1);
    if (is_rooted(op))
        outermost->traffic -= group->per_rank; /* a chain does not close */
    else
        circulate_shards(group, costs, passes, built);
    built->local_steps = steps - outermost->steps;
    built->kernel_bytes = hop_bytes;
}

/* Two complementary binary trees between units: a unit sends (k - 1) / k on average each way. */
static inline stage double_tree_stage(const level *on, double passes, schedule *built)
{
    int depth = log2_up(on->fanout);
    built->extra_s += passes * on->farthest_s;
    return ring_stage(on, passes * depth, passes * others_share(on->fanout) * on->per_unit);
}

/* A chain within each domain, and trees between them. */
static inline void tree(const view *group, model_op op, schedule *built)
{
    double passes = passes_of(op);
    int chained = group->level_count - group->has_network;
    for (int i = 0; i < chained; i++) {
        const level *on = &group->levels[i];
        double links_per_rank = on->ring_steps * group->per_rank;
        built->stages[i] = ring_stage(on, passes * (on->fanout - 1), passes * links_per_rank);
        if (!group->has_network) /* with no NIC to start from, every chain has the same ends */
            built->stages[i].load = passes * on->ring_share * on->ring_load;
    }
    if (group->has_network)
        built->stages[chained] = double_tree_stage(&group->levels[chained], passes, built);
    if (group->has_network && is_rooted(op)) /* every other unit needs the whole buffer */
        built->stages[chained].load =
            group->levels[chained].per_unit * group->levels[chained].ring_load;
    built->kernel_bytes = passes;
}

static inline bool switches_can_reduce(const model_query *query)
{
    return query->op == MODEL_ALL_GATHER ||
           (query->datatype != MODEL_DATATYPE_FP8 && query->datatype != MODEL_DATATYPE_INT8);
}

/* Every rank sends its buffer to the switch. Then each of up to `heads` ranks sends its share of
 * the result to be multicast. */
static inline refusal reduce_in_switch(const view *group, double heads, const model_query *query,
                                       schedule *built)
{
    const level *on = &group->levels[0];
    if (group->level_count - group->has_network != 1 || !on->tier->reduction)
        return REFUSAL_NO_SWITCH_REDUCTION;
    if (!switches_can_reduce(query))
        return REFUSAL_DATATYPE;
    double share = group->has_network ? group->levels[1].per_unit : group->per_rank;
    built->stages[0] = ring_stage(on, 1, query->op == MODEL_ALL_REDUCE ? 1 + share : 1);
    if (query->op == MODEL_ALL_REDUCE && share * heads < 1)
        built->stages[0].load = (1 + 1 / heads) * on->ring_load;
    built->kernel_bytes = 1;
    return REFUSAL_NONE;
}

/* Each byte crosses a NIC once each way. */
static inline refusal reduce_in_network(const view *group, const model_query *query,
                                        schedule *built)
{
    const level *on = &group->levels[group->level_count - 1];
    if (!group->has_network)
        return REFUSAL_ONE_DOMAIN;
    if (!on->tier->reduction)
        return REFUSAL_NO_NETWORK_REDUCTION;
    if (!switches_can_reduce(query))
        return REFUSAL_DATATYPE;
    built->stages[group->level_count - 1] = ring_stage(on, 1, on->per_unit);
    built->extra_s += on->farthest_s;
    return REFUSAL_NONE;
}

static inline refusal nvls(const fabric *system, const view *group, const model_query *query,
                           schedule *built)
{
    if (group->has_network) {
        availability sharp = system->description->library.methods[METHOD_SHARP].use;
        bool forced = query->algorithm == MODEL_ALGORITHM_NVLS;
        if (sharp == USE_OFF || (sharp == USE_ON_REQUEST && !forced))
            return REFUSAL_NO_NETWORK_REDUCTION;
        refusal refused = reduce_in_network(group, query, built);
        if (refused)
            return refused;
    }
    return reduce_in_switch(group, system->description->library.nvls_heads, query, built);
}

static inline refusal nvls_tree(const view *group, double heads, const model_query *query,
                                schedule *built)
{
    if (!group->has_network)
        return REFUSAL_ONE_DOMAIN;
    refusal refused = reduce_in_switch(group, heads, query, built);
    if (refused)
        return refused;
    const level *network = &group->levels[1];
    built->stages[1] = double_tree_stage(network, 2, built);
    if (network->unit_ranks > heads) /* only the heads drive NICs */
        built->stages[1].load *= network->unit_ranks / heads;
    return REFUSAL_NONE;
}

/* Level by level: each works on the share that the levels within have left to a rank. */
static inline double level_traffic(const level *on)
{
    return others_share(on->fanout) * on->per_unit;
}

static refusal sharp(const view *group, const model_query *query, schedule *built)
{
    double passes = passes_of(query->op);
    for (int i = 0; i < group->level_count - 1; i++)
        built->stages[i] =
            ring_stage(&group->levels[i], passes, passes * level_traffic(&group->levels[i]));
    built->kernel_bytes = passes * (1 - group->per_rank);
    return reduce_in_network(group, query, built);
}

/* A ring on each level in turn. On a torus, the buffer is split among the axes and directions,
 * which all run at once, so the steps are only the torus's diameter. */
static void hierarchical(const view *group, model_op op, bool along_axes, schedule *built)
{
    double passes = passes_of(op);
    for (int i = 0; i < group->level_count; i++) {
        const level *on = &group->levels[i];
        bool is_torus = along_axes && on->tier->topology == TOPOLOGY_TORUS;
        double steps = passes * (is_torus ? on->hops : on->fanout - 1);
        built->stages[i] = ring_stage(on, steps, passes * level_traffic(on));
        if (is_rooted(op))
            built->stages[i].load = on->per_unit * on->ring_load;
        built->extra_s += is_torus ? 0 : steps * on->neighbour_s;
    }
    built->kernel_bytes = passes * (1 - group->per_rank);
    built->phased = true;
}

/* One partner at a time, at doubling distances. A count that is no power of two first folds its
 * odd members in. From a root it is a scatter and an all-gather. */
static void halving_doubling(const view *group, model_op op, schedule *built)
{
    double passes = is_rooted(op) ? 2 : passes_of(op);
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
}

/* A ring's traffic in a logarithmic number of steps, to ranks near and far. */
static inline refusal pat(const view *group, const method_description *costs, schedule *built)
{
    if (!group->has_network || group->level_count > 1)
        return REFUSAL_SEVERAL_RANKS_PER_DOMAIN;
    const level *on = &group->levels[0];
    built->stages[0] = ring_stage(on, log2_up(on->fanout), on->peer_share);
    built->extra_s = on->farthest_s + on->peers * costs->message_s;
    built->kernel_bytes = on->peer_share;
    return REFUSAL_NONE;
}

/* Every rank sends each peer its share at once, so only the farthest level's step counts. */
static inline void all_pairs(const view *group, const method_description *costs, double passes,
                             double skew, schedule *built)
{
    for (int i = 0; i < group->level_count; i++) {
        const level *on = &group->levels[i];
        double traffic = passes * on->peer_share;
        built->stages[i] = (stage){0, traffic, traffic * skew * on->exchange_load};
        built->extra_s += passes * on->peers * (costs->message_s + on->tier->message_s);
    }
    built->stages[group->level_count - 1].steps = passes;
    built->extra_s += passes * group->levels[group->level_count - 1].farthest_s;
    built->kernel_bytes = passes * skew * group->sent_share;
    built->copy_scale = 1 + costs->copy_cost * group->kept_share / (passes * group->sent_share);
}

/* A peer takes a channel each way, so those beyond half the channels wait their turn. Across a
 * network the transport's own cost for a message includes that. */
static inline void exchange(const view *group, const library_description *library,
                            const model_query *query, schedule *built)
{
    const method_description *costs = &library->methods[METHOD_EXCHANGE];
    bool is_alltoall = query->op == MODEL_ALLTOALL;
    if (!group->has_network)
        built->extra_s +=
            max_int(group->ranks - library->channels / 2, 0) * costs->queued_message_s;
    all_pairs(group, costs, 1, is_alltoall ? max(query->skew, 1) : 1, built);
    for (int i = 0; !is_alltoall && i < group->level_count; i++) {
        stage *from_root = &built->stages[i];
        from_root->load = from_root->traffic * group->levels[i].root_load;
        from_root->traffic *= group->per_rank;
    }
}

/* A token's k copies go to random ranks in the m domains that it may use, and so reach
 * m (1 - (1 - 1/m)^k) domains. Each gets one copy, which fans out from the sender's rail. */
static void fan_out(const view *group, const method_description *costs, const model_query *query,
                    schedule *built)
{
    double skew = max(query->skew, 1);
    all_pairs(group, costs, 1, skew, built);
    if (!group->has_network)
        return;
    int last = group->level_count - 1;
    const level *network = &group->levels[last];
    int copies = max_int(query->copies_per_token, 1);
    double domains = query->domains_per_token ? min_int(query->domains_per_token, network->fanout)
                                              : network->fanout;
    double sent_share = expected_targets(domains, copies) / copies;
    built->stages[last].traffic *= sent_share;
    built->stages[last].load *= sent_share;
    built->extra_s =
        network->farthest_s + (network->fanout - 1) * (costs->message_s + network->tier->message_s);
    for (int i = 0; i < last; i++) {
        const level *on = &group->levels[i];
        double traffic = (double)on->peers / network->unit_ranks;
        built->stages[i] = (stage){i == last - 1, traffic, traffic * skew * on->exchange_load};
        built->extra_s += on->peers * (costs->message_s + on->tier->message_s);
    }
}

static inline void send(const view *group, model_op op, schedule *built)
{
    double senders = op == MODEL_P2P ? 0.5 : 1;
    for (int i = 0; i < group->level_count; i++) {
        const level *on = &group->levels[i];
        built->stages[i] = (stage){0, senders * on->ring_share, on->pair_load};
    }
    const level *outermost = &group->levels[group->level_count - 1];
    bool is_torus_ring = op == MODEL_SENDRECV && outermost->tier->topology == TOPOLOGY_TORUS;
    built->stages[group->level_count - 1].steps = 1;
    built->extra_s = is_torus_ring ? outermost->neighbour_s : outermost->farthest_s;
    built->kernel_bytes = 1;
}

/* The channels are divided among all the peers that a rank might have. */
static inline void narrow_send(const view *group, const library_description *library, model_op op,
                               schedule *built)
{
    int channels = max_int(library->channels / group->ranks, 1);
    send(group, op, built);
    built->kernel_s_per_byte = 1 / (channels * library->channel_rate_bytes_per_s);
}

/* The load on a level's busiest link, when each rank passes a byte through it on average. */
static inline double passing_load(const view *group, const level *on, const model_query *query)
{
    switch (query->op) {
    case MODEL_SENDRECV:
    case MODEL_P2P: /* every link already carries a whole message */
        return 0;
    case MODEL_GATHER:
    case MODEL_SCATTER:
        return group->ranks * on->root_load;
    default:
        return max(query->skew, 1) * on->ring_load;
    }
}

/* In a tree of links, what leaves a branch has first crossed the links within it. */
static inline void add_passing_traffic(const view *group, const model_query *query, schedule *built)
{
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
        built->stages[i].load += passing * passing_load(group, on, query);
    }
}

static inline refusal dispatch(const fabric *system, const view *group, const model_query *query,
                               method which, schedule *built)
{
    const library_description *library = &system->description->library;
    const method_description *costs = &library->methods[which];
    switch (which) {
    case METHOD_RING:
        ring(group, costs, query->op, built);
        break;
    case METHOD_TREE:
        tree(group, query->op, built);
        break;
    case METHOD_NVLS:
        return nvls(system, group, query, built);
    case METHOD_NVLS_TREE:
        return nvls_tree(group, library->nvls_heads, query, built);
    case METHOD_DIRECT:
        all_pairs(group, costs, passes_of(query->op), 1, built);
        break;
    case METHOD_HIERARCHICAL:
        hierarchical(group, query->op, false, built);
        break;
    case METHOD_HALVING_DOUBLING:
        halving_doubling(group, query->op, built);
        break;
    case METHOD_PAT:
        return pat(group, costs, built);
    case METHOD_SHARP:
        return sharp(group, query, built);
    case METHOD_TORUS:
        if (group->levels[0].tier->topology != TOPOLOGY_TORUS)
            return REFUSAL_NOT_ON_TORUS;
        hierarchical(group, query->op, true, built);
        break;
    case METHOD_FAN_OUT:
        fan_out(group, costs, query, built);
        break;
    case METHOD_EXCHANGE:
        exchange(group, library, query, built);
        break;
    case METHOD_SEND:
        narrow_send(group, library, query->op, built);
        break;
    default:
        if (group->has_network)
            return REFUSAL_SEVERAL_DOMAINS;
        send(group, query->op, built);
    }
    return REFUSAL_NONE;
}

refusal schedule_build(const fabric *system, const view *group, const model_query *query,
                       method which, schedule *built)
{
    built->extra_s = built->local_steps = built->kernel_bytes = built->kernel_s_per_byte = 0;
    built->pipelined_share = built->copy_scale = 1;
    built->phased = false;
    refusal refused = dispatch(system, group, query, which, built);
    if (!refused)
        add_passing_traffic(group, query, built);
    return refused;
}
