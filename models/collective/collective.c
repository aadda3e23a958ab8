#include "collective.h"

#include "models/arithmetic.h"

/* Only the two ends of a p2p take part, so the placement becomes that of the pair. */
RARE static refusal narrow_to_ends(collective *call, const int *accelerators)
{
    const fabric *links = &call->system->fabric;
    const model_query *query = call->query;
    int ends[2] = {query->source, query->destination};
    if (!ends[0] && !ends[1])
        ends[1] = query->ranks - 1;
    for (int i = 0; i < 2; i++)
        ends[i] = accelerators ? accelerators[ends[i]]
                               : placed_accelerator(links, &call->placed, ends[i]);
    return place_pair(links, ends[0], ends[1], &call->placed);
}

refusal collective_resolve(collective *call, const cost_model *system, const model_query *query,
                           const int *accelerators, const int *sorted)
{
    const fabric *links = &system->fabric;
    call->system = system;
    call->query = query;
    call->pattern = pattern_of(query->op);
    refusal refused = sorted ? place_by_list(links, query, sorted, query->ranks, &call->placed)
                             : place_by_count(links, query, &call->placed);
    if (!refused && call->pattern == PATTERN_ONE_PAIR && query->ranks > 1)
        refused = narrow_to_ends(call, accelerators);
    if (refused)
        return refused;
    group_links_build(links, &call->placed, &call->group);
    call->variants = ~0U;
    for (int i = 0; i < call->group.level_count; i++)
        call->variants &= level_costs(call, i)->variants;
    return REFUSAL_NONE;
}
