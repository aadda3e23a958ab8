/* Where a group's ranks sit: how many domains of each tier they touch, and how evenly. */
#ifndef MODELS_PLACEMENT_H
#define MODELS_PLACEMENT_H

#include "fabric.h"
#include "refusal.h"

/* The group's ranks over some kind of container: nodes, domains, racks. */
typedef struct spread {
    int count; /* containers touched */
    int most;  /* ranks in the fullest */
    int fewest;
} spread;

typedef struct placement {
    int ranks;
    int siblings;
    int stride;

    spread nodes;
    spread tiers[MODEL_MAX_TIERS];
    spread layers[SWITCH_LAYERS];
    union { /* on the innermost tier */
        graph_capacity graph;
        torus_span torus;
    };
} placement;

/* Places the query's ranks by count and stride, in constant time. */
refusal place_by_count(const fabric *system, const model_query *query, placement *placed);

/* Places the ranks on the given accelerators, which are distinct and in ascending order. */
refusal place_by_list(const fabric *system, const model_query *query, const int *accelerators,
                      int count, placement *placed);

/* The accelerator that a rank of a counted placement has; -1 past the last that can be numbered. */
int placed_accelerator(const fabric *system, const placement *placed, int rank);

/* Narrows a placement to two of its accelerators. */
refusal place_pair(const fabric *system, int first, int second, placement *placed);

/* Accelerators that are numbered within one domain of a tier: on a torus, a slice's. */
static inline int placed_tier_size(const fabric *system, const placement *placed, int tier)
{
    return tier == 0 && fabric_has_torus(system) ? shape_chips(placed->torus.slice)
                                                 : system->tiers[tier].size;
}

/* What a query calls nodes: on a torus, slices. */
static inline const spread *placed_nodes(const fabric *system, const placement *placed)
{
    return fabric_has_torus(system) ? &placed->tiers[0] : &placed->nodes;
}

static inline bool names_a_slice(const model_query *query)
{
    return query->slice[0] | query->slice[1] | query->slice[2] | (int)query->axes | query->twisted;
}

#endif
