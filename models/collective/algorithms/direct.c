/* The algorithms in which a rank sends straight to its peers. */
#include "models/collective/routing.h"
#include "schedule.h"

/* The cost of addressing each of `peers` over a level's links. */
static inline double messages_s(const level *on, const algorithm_description *costs, double peers)
{
    return peers * (costs->message_s + on->tier->described.link.transport.message_s);
}

/* Every rank sends each peer its shard at once, so only the farthest level's step counts. `skew` is
 * the busiest rank's traffic over the mean. */
static inline void all_pairs(const group_links *group, const algorithm_description *costs,
                             double passes, double skew, schedule *built)
{
    for (int i = 0; i < group->level_count; i++) {
        const level *on = &group->levels[i];
        double traffic = passes * on->peer_share;
        built->stages[i] = (stage){0, traffic, traffic * skew * on->exchange_load};
        built->extra_s += messages_s(on, costs, passes * on->peers);
    }
    built->stages[group->level_count - 1].steps = passes;
    built->extra_s += passes * group->levels[group->level_count - 1].farthest_s;
    built->kernel_bytes = passes * skew * group->sent_share;
    built->copy_scale = 1 + costs->copy_cost * group->kept_share / (passes * group->sent_share);
}

refusal direct_schedule(const collective *call, schedule *built)
{
    const algorithm_description *costs = &library_of(call)->algorithms[ALGORITHM_DIRECT];
    all_pairs(&call->group, costs, passes_of(call), 1, built);
    return REFUSAL_NONE;
}

/* A peer takes a channel each way, so those beyond half the channels wait their turn. Across a
 * network the transport's own cost for a message includes that. */
refusal exchange_schedule(const collective *call, schedule *built)
{
    const algorithm_description *costs = &library_of(call)->algorithms[ALGORITHM_EXCHANGE];
    const group_links *group = &call->group;
    int queued_peers = max_int(group->ranks - library_of(call)->channels / 2, 0);
    if (!group->has_network)
        built->extra_s += queued_peers * costs->queued_message_s;
    all_pairs(group, costs, 1, max(call->query->skew, 1), built);
    for (int i = 0; call->pattern == PATTERN_ROOT_SHARDS && i < group->level_count; i++) {
        stage *from_root = &built->stages[i];
        from_root->load = from_root->traffic * group->levels[i].root_load;
        from_root->traffic *= group->per_rank;
    }
    return REFUSAL_NONE;
}

/* DeepEP-style dispatch. A token crosses the network once for each domain that holds one of its
 * experts, on the sender's rail, and is forwarded to the experts' ranks within that domain. */
refusal fan_out_schedule(const collective *call, schedule *built)
{
    const algorithm_description *costs = &library_of(call)->algorithms[ALGORITHM_FAN_OUT];
    const group_links *group = &call->group;
    const model_query *query = call->query;
    double skew = max(query->skew, 1);
    all_pairs(group, costs, 1, skew, built);
    int last = group->level_count - 1;
    const level *network = &group->levels[last];
    token_reach reach =
        routing_reach(query, collective_nodes(call), group->has_network ? network->fanout : 1);
    built->kernel_bytes *= reach.rank_share;
    if (!group->has_network) {
        for (int i = 0; i <= last; i++)
            scale_stage(&built->stages[i], reach.rank_share);
        return REFUSAL_NONE;
    }
    scale_stage(&built->stages[last], reach.domain_share);
    built->extra_s = network->farthest_s + messages_s(network, costs, network->fanout - 1);
    for (int i = 0; i < last; i++) {
        const level *on = &group->levels[i];
        double traffic = reach.rank_share * on->peers / network->unit_ranks;
        built->stages[i] = (stage){i == last - 1, traffic, traffic * skew * on->exchange_load};
        built->extra_s += messages_s(on, costs, on->peers);
    }
    return REFUSAL_NONE;
}

/* The whole buffer goes to one peer. In a p2p only one of the two ranks sends. */
static inline void send_to_peer(const collective *call, schedule *built)
{
    const group_links *group = &call->group;
    double senders = call->pattern == PATTERN_ONE_PAIR ? 0.5 : 1;
    for (int i = 0; i < group->level_count; i++) {
        const level *on = &group->levels[i];
        built->stages[i] = (stage){0, senders * on->ring_share, on->pair_load};
    }
    const level *outermost = &group->levels[group->level_count - 1];
    bool is_torus_ring =
        call->pattern == PATTERN_SHIFT && outermost->tier->topology == TOPOLOGY_TORUS;
    built->stages[group->level_count - 1].steps = 1;
    built->extra_s = is_torus_ring ? outermost->neighbour_s : outermost->farthest_s;
    built->kernel_bytes = 1;
}

/* The channels are divided among all the peers that a rank might have. */
refusal send_schedule(const collective *call, schedule *built)
{
    const library_description *library = library_of(call);
    int channels = max_int(library->channels / call->group.ranks, 1);
    send_to_peer(call, built);
    built->kernel_s_per_byte = 1 / (channels * library->channel_rate_bytes_per_s);
    return REFUSAL_NONE;
}

refusal wide_send_schedule(const collective *call, schedule *built)
{
    if (call->group.has_network)
        return REFUSAL_SEVERAL_DOMAINS;
    send_to_peer(call, built);
    return REFUSAL_NONE;
}
