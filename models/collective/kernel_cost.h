/* What a kernel's schemes send, and what they cost. docs/model.md gives the formulas. */
#ifndef MODELS_COLLECTIVE_KERNEL_COST_H
#define MODELS_COLLECTIVE_KERNEL_COST_H

#include "algorithms/schedule.h"
#include "alpha_beta.h"

/* What all of a kernel's schemes have in common. Their stages are multiples of these. */
typedef struct kernel_traffic {
    const schedule *plan;
    double step_s;
    double scale_up_s_per_byte; /* of those stages, on the slowest link within a domain */
    double sm_s_per_byte;       /* of one SM, for each byte that it moves */
} kernel_traffic;

/* Some scheme of the query's kernel must be able to run. It fills in `plan`, and refers to it. */
void kernel_traffic_build(const collective *call, schedule *plan, kernel_traffic *built);

/* A scheme's stages over those of the kernel_traffic. */
double scheme_scale(const collective *call, scheme_id which);

alpha_beta scheme_cost(const collective *call, scheme_id which, const kernel_traffic *traffic);

/* The time for a byte on one link of the group's level with this index. */
static inline double scheme_link_s_per_byte(const collective *call, scheme_id which, int index)
{
    return level_costs(call, index)
        ->kernel_link_s_per_byte[call->query->kernel][which == SCHEME_MULTIMEM];
}

#endif
