#include "collective.h"

#include "models/arithmetic.h"
#include "models/fabric/siblings.h"

#include <limits.h>

int collective_accelerator(const collective *call, const group_members *members, int rank)
{
    if (members->accelerators)
        return members->accelerators[rank];
    if (!fixes_accelerators(call->query))
        return placed_accelerator(&call->system->fabric, &call->placed, rank);
    int64_t accelerator = members->first + (int64_t)rank * stride_of(call->query);
    return accelerator <= INT_MAX ? (int)accelerator : -1;
}

/* Only the two ends of a p2p take part, so the placement becomes that of the pair. */
__attribute__((flatten)) RARE static refusal narrow_to_ends(collective *call,
                                                            const group_members *members)
{
    const model_query *query = call->query;
    int last = query->source || query->destination ? query->destination : query->ranks - 1;
    return place_pair(&call->system->fabric, collective_accelerator(call, members, query->source),
                      collective_accelerator(call, members, last), &call->placed);
}

static inline refusal place(collective *call, const cost_model *system, const model_query *query,
                            const group_members *members)
{
    call->system = system;
    call->query = query;
    call->pattern = pattern_of(query->op);
    call->has_traffic_matrix = false;
    member_set known = {query->ranks, members->sorted, members->first, stride_of(query)};
    refusal refused = members->sorted || fixes_accelerators(query)
                          ? place_members(&system->fabric, query, &known, &call->placed)
                          : place_by_count(&system->fabric, query, &call->placed);
    bool is_pair = call->pattern == PATTERN_ONE_PAIR && query->ranks > 1;
    return !refused && is_pair ? narrow_to_ends(call, members) : refused;
}

/* An engine's all-reduce loads from its peers' memory, or stores to it. */
static inline refusal peer_memory_refusal(const collective *call)
{
    const group_links *group = &call->group;
    if (group->has_network)
        return REFUSAL_SEVERAL_DOMAINS;
    for (const level *on = group->levels; on < group->levels + group->level_count; on++) {
        if (!on->tier->described.peer_access || on->hops > 1 ||
            on->tier->topology == TOPOLOGY_TORUS)
            return REFUSAL_NO_PEER_ACCESS;
        if (on->tier->described.link.role == LINK_HOST && group->ranks > 2)
            return REFUSAL_PCIE_BEYOND_PAIR;
    }
    return REFUSAL_NONE;
}

static inline refusal all_reduce_refusal(const collective *call, scheme_id which)
{
    bool is_one_node = collective_nodes(call) == 1;
    if (which == SCHEME_ONE_SHOT || which == SCHEME_TWO_SHOT)
        return is_one_node ? REFUSAL_NONE : REFUSAL_SEVERAL_NODES;
    if (call->group.level_count > 1 || !call->group.levels[0].tier->reduction)
        return REFUSAL_NO_SWITCH_REDUCTION;
    if (which != SCHEME_MULTIMEM)
        return is_one_node ? REFUSAL_ONE_NODE : REFUSAL_NONE;
    if (!datatypes[call->query->datatype].reduces_in_switch)
        return REFUSAL_DATATYPE;
    return call->group.ranks > 2 ? REFUSAL_NONE : REFUSAL_ONLY_A_PAIR;
}

/* Why the query's kernel cannot run any of its schemes. */
static inline refusal kernel_refusal(const collective *call)
{
    refusal refused = routes_tokens(call->query->op) ? REFUSAL_NONE : peer_memory_refusal(call);
    if (refused)
        return refused;
    if (call->group.ranks > kernel_of(call)->max_ranks)
        return REFUSAL_TOO_MANY_RANKS;
    return call->query->protocol ? REFUSAL_KERNEL_HAS_NO_PROTOCOL : REFUSAL_NONE;
}

static inline refusal own_refusal(const collective *call, scheme_id which)
{
    model_algorithm forced = call->query->algorithm;
    refusal refused = which >= SCHEME_FAN_OUT ? REFUSAL_NONE : all_reduce_refusal(call, which);
    return !refused && forced && forced != scheme_names[which] ? REFUSAL_OTHER_FORCED : refused;
}

refusal scheme_refusal(const collective *call, scheme_id which)
{
    refusal refused = kernel_refusal(call);
    return refused ? refused : own_refusal(call, which);
}

static inline unsigned runnable_schemes(const collective *call)
{
    unsigned runnable = 0;
    model_kernel kernel = call->query->kernel;
    if (kernel_refusal(call))
        return 0;
    for (int which = 0; which < SCHEME_COUNT; which++)
        if (which >= kernels[kernel].first_scheme && which <= kernels[kernel].last_scheme)
            runnable |= (unsigned)!own_refusal(call, which) << which;
    return runnable;
}

refusal collective_resolve(collective *call, const cost_model *system, const model_query *query,
                           const group_members *members)
{
    refusal refused = place(call, system, query, members);
    if (refused)
        return refused;
    if (query->max_nodes &&
        (int64_t)query->max_nodes * query->experts < (int64_t)query->top_k * collective_nodes(call))
        return REFUSAL_CAP_TOO_TIGHT;
    group_links_build(&system->fabric, &call->placed, &call->group);
    call->variants = ~0U;
    for (int i = 0; i < call->group.level_count; i++) {
        call->costs[i] = &system->tiers[call->group.levels[i].tier->index];
        call->variants &= call->costs[i]->variants;
    }
    call->schemes = query->kernel && call->group.level_count ? runnable_schemes(call) : 0;
    return REFUSAL_NONE;
}

__attribute__((flatten)) RARE int distinct_siblings(const cost_model *system,
                                                    const model_query *query, bool by_rank,
                                                    int64_t firsts[MAX_DISTINCT_SIBLINGS])
{
    int64_t starts[MAX_SIBLING_STARTS];
    int start_count =
        fixes_accelerators(query) ? sibling_starts(&system->fabric, query, starts) : 1;
    firsts[0] = 0;
    if (start_count == 1)
        return 1;
    placement seen[MAX_DISTINCT_SIBLINGS];
    int count = 0;
    for (int i = 0; i < start_count && count < MAX_DISTINCT_SIBLINGS; i++) {
        collective call;
        firsts[count] = starts[i];
        if (place(&call, system, query, &(group_members){.first = starts[i]}))
            return count + 1; /* the caller meets the same refusal */
        int at = by_rank ? count : 0;
        while (at < count && !is_placed_no_better(&system->fabric, &seen[at], &call.placed) &&
               !is_placed_no_better(&system->fabric, &call.placed, &seen[at]))
            at++;
        if (at < count && is_placed_no_better(&system->fabric, &seen[at], &call.placed))
            continue;
        seen[at] = call.placed;
        firsts[at] = starts[i];
        count += at == count;
    }
    return count;
}
