/* What a kernel's schemes send, and what they cost. docs/model.md gives the formulas. */
#ifndef MODELS_COLLECTIVE_KERNEL_COST_H
#define MODELS_COLLECTIVE_KERNEL_COST_H

#include "algorithms/schedule.h"
#include "alpha_beta.h"

/* The cost of a scheme that can run. Fills in a stage for each level. */
alpha_beta scheme_cost(const collective *call, scheme_id which, stage *stages);

/* The share of a level's rate that the scheme attains, on top of the transport's efficiency. */
double scheme_efficiency(const collective *call, scheme_id which, const level *on);

/* The time for a byte on one of a level's links. */
static inline double scheme_link_s_per_byte(const collective *call, scheme_id which,
                                            const level *on)
{
    return 1 / (tier_payload_rate_bytes_per_s(on->tier) *
                on->tier->described.link.transport.efficiency * scheme_efficiency(call, which, on));
}

#endif
