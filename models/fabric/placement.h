/* Where a group's ranks sit: how many domains of each tier they touch, and how evenly. */
#ifndef MODELS_FABRIC_PLACEMENT_H
#define MODELS_FABRIC_PLACEMENT_H

#include "fabric.h"
#include "models/refusal.h"

/* How a group's ranks are spread over one kind of container: nodes, domains, racks or pods. */
typedef struct spread {
    int count;  /* the containers that hold any of them */
    int most;   /* the ranks in the fullest */
    int fewest; /* the ranks in the emptiest */
} spread;

typedef struct placement {
    int ranks;
    int siblings; /* groups like this one that run at once, itself included */
    int stride;   /* accelerators from one rank to the next */

    spread nodes;
    spread tiers[MODEL_MAX_TIERS];
    spread layers[SWITCH_LAYERS]; /* over racks, and over pods */
    union {                       /* the group's links on the innermost tier */
        graph_capacity graph;
        torus_span torus;
    };
} placement;

/* A group's accelerators in ascending order, either listed or evenly spaced. */
typedef struct member_set {
    int count;
    const int *list; /* NULL for first, first + stride, first + 2 stride, ... */
    int64_t first;
    int stride;
} member_set;

static inline int64_t member_at(const member_set *members, int index)
{
    return members->list ? members->list[index] : members->first + (int64_t)index * members->stride;
}

/* Whether the query says which accelerators the group has: it gives a stride, as a dimension of a
 * device mesh does, and nothing that asks for the ranks to be spread. */
static inline bool fixes_accelerators(const model_query *query)
{
    return query->stride && !query->nodes && !query->ranks_per_domain && !query->axes;
}

static inline int stride_of(const model_query *query)
{
    return query->stride ? query->stride : 1;
}

static inline int siblings_of(const model_query *query)
{
    return query->siblings ? query->siblings : stride_of(query);
}

/* Spreads the query's ranks evenly, in constant time. */
refusal place_by_count(const fabric *system, const model_query *query, placement *placed);

/* Places the ranks on the given accelerators. Evenly spaced ones take constant time, except where
 * they lie askew to the axes of a torus. */
refusal place_members(const fabric *system, const model_query *query, const member_set *members,
                      placement *placed);

/* Whether two placements of the same query give a collective the same links, but for switch hops,
 * of which the first has no fewer. The second is then never the slower. */
bool is_placed_no_better(const fabric *system, const placement *first, const placement *second);

/* The accelerator of a rank that place_by_count() placed; -1 if no int can number it. */
int placed_accelerator(const fabric *system, const placement *placed, int rank);

/* Narrows a placement to two of its accelerators. */
refusal place_pair(const fabric *system, int first, int second, placement *placed);

/* The accelerators in one domain of a tier. On a torus, that domain is the group's slice. */
static inline int placed_tier_size(const fabric *system, const placement *placed, int tier)
{
    return tier == 0 && fabric_has_torus(system) ? shape_chips(placed->torus.slice)
                                                 : system->tiers[tier].size;
}

/* The spread over what a query's `nodes` counts: hosts, or the slices of a torus. */
static inline const spread *placed_nodes(const fabric *system, const placement *placed)
{
    return fabric_has_torus(system) ? &placed->tiers[0] : &placed->nodes;
}

static inline bool names_a_slice(const model_query *query)
{
    return query->slice[0] | query->slice[1] | query->slice[2] | (int)query->axes | query->twisted;
}

#endif
