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
    unsigned schemes;  /* a bit for each scheme of the query's kernel that can run */
    bool has_traffic_matrix;
    placement placed;
    group_links group;
    const tier_costs *costs[MODEL_MAX_TIERS]; /* of the library, on each level */
} collective;

/* Which accelerators a group has, beyond what its query says. */
typedef struct group_members {
    const int *accelerators; /* in rank order; NULL unless they are listed */
    const int *sorted;       /* the same, in ascending order */
    int64_t first; /* where the query fixes them by a stride: the first one of this sibling */
} group_members;

refusal collective_resolve(collective *call, const cost_model *system, const model_query *query,
                           const group_members *members);

/* Why the query's kernel cannot run this scheme on the group, which has several ranks. */
refusal scheme_refusal(const collective *call, scheme_id which);

/* The accelerator of one of a resolved group's ranks; -1 if no int can number it. */
int collective_accelerator(const collective *call, const group_members *members, int rank);

enum {
    MAX_DISTINCT_SIBLINGS = 64
};

/* Lists the `first` of one sibling for each way in which the query's siblings lie on the fabric,
 * and returns how many there are. Siblings run together, so they cost what the slowest does, and
 * one that only has fewer switch hops than another is left out.
 * With `by_rank`, as for a traffic matrix, it matters which ranks share a node and not only how
 * many. */
int distinct_siblings(const cost_model *system, const model_query *query, bool by_rank,
                      int64_t firsts[MAX_DISTINCT_SIBLINGS]);

static inline const library_description *library_of(const collective *call)
{
    return &call->system->description->library;
}

/* The query's kernel, which is not the library. */
static inline const kernel_description *kernel_of(const collective *call)
{
    return &call->system->description->kernels[call->query->kernel - 1];
}

/* What the library costs on the group's level with this index. */
static inline const tier_costs *level_costs(const collective *call, int index)
{
    return call->costs[index];
}

/* The kernel whose timings and interval describe the call: the library, if no scheme can run. */
static inline model_kernel running_kernel(const collective *call)
{
    return call->schemes ? call->query->kernel : MODEL_KERNEL_LIBRARY;
}

/* The nodes that the group touches; on a torus, the slices. */
static inline int collective_nodes(const collective *call)
{
    return placed_nodes(&call->system->fabric, &call->placed)->count;
}

#endif
