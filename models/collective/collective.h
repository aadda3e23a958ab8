/* One call of a collective: an operation, and a group that has been placed on a system. */
#ifndef MODELS_COLLECTIVE_COLLECTIVE_H
#define MODELS_COLLECTIVE_COLLECTIVE_H

#include "cost_model.h"
#include "models/fabric/group_links.h"

typedef struct collective {
    const cost_model *system;
    const model_query *query;
    traffic_pattern pattern;
    unsigned variants; /* a bit for each protocol variant that all of the group's links allow */
    placement placed;
    group_links group;
} collective;

/* Places the query's group. `accelerators` lists its members in rank order and `sorted` in
 * ascending order; both are NULL for a group that is given by its count and stride. */
refusal collective_resolve(collective *call, const cost_model *system, const model_query *query,
                           const int *accelerators, const int *sorted);

static inline const library_description *library_of(const collective *call)
{
    return &call->system->description->library;
}

/* What the library costs on the group's level with this index. */
static inline const tier_costs *level_costs(const collective *call, int index)
{
    return &call->system->tiers[call->group.levels[index].tier->index];
}

/* The nodes that the group touches; on a torus, the slices. */
static inline int collective_nodes(const collective *call)
{
    return placed_nodes(&call->system->fabric, &call->placed)->count;
}

#endif
