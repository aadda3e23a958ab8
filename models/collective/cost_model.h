/* A system's fabric, with what its collective library costs on each tier. It holds all that does
 * not depend on the query, and never changes once it is built. */
#ifndef MODELS_COLLECTIVE_COST_MODEL_H
#define MODELS_COLLECTIVE_COST_MODEL_H

#include "description.h"
#include "interval_factors.h"
#include "models/fabric/fabric.h"

/* The costs of one algorithm on one tier, for each protocol variant. */
typedef struct link_costs {
    double step_s[VARIANT_COUNT];
    double link_s_per_byte[VARIANT_COUNT];
    /* These apply only when the tier is the outermost that a group uses. */
    double base_s[VARIANT_COUNT];
    double posting_s[VARIANT_COUNT];
    double ramp_squared[VARIANT_COUNT];
} link_costs;

typedef struct tier_costs {
    unsigned variants; /* a bit for each protocol variant that may cross its links */
    double protocol_efficiency[PROTOCOL_COUNT];
    link_costs algorithms[ALGORITHM_COUNT];
    double kernel_link_s_per_byte[KERNEL_COUNT][2]; /* without and with multimem */
} tier_costs;

/* The costs of one algorithm that are the same on every tier, for each protocol variant. */
typedef struct algorithm_costs {
    double kernel_s_per_byte[VARIANT_COUNT];
    double overlap[VARIANT_COUNT];
    /* A bit for each variant that may run: without and with a network, and for each model_protocol
     * that a query may ask for. */
    unsigned variants[2][PROTOCOL_COUNT + 1];
} algorithm_costs;

typedef struct cost_model {
    const system_description *description;
    const struct timed_table *timed[KERNEL_COUNT]; /* what was timed on it; its owner sets these */
    model_evidence bases[KERNEL_COUNT];            /* and the basis of each, */
    const struct correction *correction;           /* and this, which is NULL if it has none */
    /* For each model_launch, set of variants and variant; infinite for one outside the set. */
    double launch_s[MODEL_LAUNCH_GRAPH + 1][1 << VARIANT_COUNT][VARIANT_COUNT];
    interval_limits intervals[KERNEL_COUNT][2]; /* without and with a network */
    unsigned usual_algorithms[OP_COUNT]; /* a bit for each that is tried when none is forced */
    algorithm_costs algorithms[ALGORITHM_COUNT];
    tier_costs tiers[MODEL_MAX_TIERS];
    fabric fabric;
} cost_model;

/* `description` must outlive the model, whose `bases` are set. `similar`, if not NULL, may save
 * repeating work. */
void cost_model_build(cost_model *built, const system_description *description,
                      const cost_model *similar);

/* The share of a link's rate that an algorithm attains, on top of its protocol's efficiency. */
static inline double algorithm_efficiency(const algorithm_description *costs, link_role role)
{
    return role == LINK_NETWORK ? costs->network_efficiency : costs->efficiency;
}

/* The share of a tier's rate that a kernel attains, on top of the transport's efficiency. */
double kernel_efficiency(const kernel_description *kernel, const fabric_tier *tier,
                         bool is_multimem);

#endif
