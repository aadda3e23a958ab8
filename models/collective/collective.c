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
RARE static refusal narrow_to_ends(collective *call, const group_members *members)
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

refusal collective_resolve(collective *call, const cost_model *system, const model_query *query,
                           const group_members *members)
{
    refusal refused = place(call, system, query, members);
    if (refused)
        return refused;
    group_links_build(&system->fabric, &call->placed, &call->group);
    call->variants = ~0U;
    for (int i = 0; i < call->group.level_count; i++)
        call->variants &= level_costs(call, i)->variants;
    return REFUSAL_NONE;
}

int distinct_siblings(const cost_model *system, const model_query *query, bool by_rank,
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
        int match = by_rank ? count : 0;
        while (match < count && !placements_match(&system->fabric, &seen[match], &call.placed))
            match++;
        if (match == count)
            seen[count++] = call.placed;
    }
    return count;
}
