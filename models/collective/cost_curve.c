#include "cost_curve.h"

#include <string.h>

/* How long a level's busiest link is occupied, for each byte of the size. */
static inline double busy_s_per_byte(const collective *call, const candidate *chosen, int index)
{
    if (chosen->kernel)
        return chosen->stages[index].load * scheme_link_s_per_byte(call, chosen->scheme, index);
    const link_costs *costs = &level_costs(call, index)->algorithms[chosen->algorithm];
    return chosen->stages[index].load * costs->link_s_per_byte[chosen->variant];
}

int limiting_level(const collective *call, const candidate *chosen)
{
    int busiest = 0;
    for (int i = 1; i < call->group.level_count; i++)
        if (busy_s_per_byte(call, chosen, i) > busy_s_per_byte(call, chosen, busiest))
            busiest = i;
    return busiest;
}

static inline void set_tiers(const collective *call, const candidate *chosen, cost_curve *built)
{
    const group_links *group = &call->group;
    memset(built->tier_traffic, 0, sizeof built->tier_traffic);
    memset(built->tier_s_per_byte, 0, sizeof built->tier_s_per_byte);
    built->line_s_per_byte = line_s_per_byte(call, chosen->stages);
    for (int i = 0; i < group->level_count; i++) {
        const fabric_tier *tier = group->levels[i].tier;
        built->tier_traffic[tier->index] = chosen->stages[i].traffic;
        built->tier_s_per_byte[tier->index] = busy_s_per_byte(call, chosen, i);
    }
    built->limiting_tier =
        group->level_count ? group->levels[limiting_level(call, chosen)].tier->index : -1;
}

void cost_curve_build(const collective *call, const candidate *chosen, cost_curve *built)
{
    built->cost = chosen->cost;
    built->latency_s =
        chosen->cost.launch_s + chosen->cost.latency_s - wide_send_wait_s(call, chosen);
    built->kernel = chosen->kernel;
    built->algorithm = candidate_algorithm(chosen);
    built->protocol = candidate_protocol(chosen);
    built->bus_factor = bus_factor(call->pattern, call->group.per_rank);
    set_tiers(call, chosen, built);
}

int cost_curves_build(const collective *call, cost_curve built[MAX_CANDIDATES])
{
    int count = 0;
    for (unsigned left = algorithms_to_try(call); left; left &= left - 1) {
        for (int variant = 0; variant < VARIANT_COUNT; variant++) {
            candidate runnable;
            if (!candidate_build(call, lowest_bit(left), variant, &runnable))
                cost_curve_build(call, &runnable, &built[count++]);
        }
    }
    for (unsigned left = call->schemes; left; left &= left - 1) {
        candidate runnable;
        candidate_of_scheme(call, lowest_bit(left), &runnable);
        cost_curve_build(call, &runnable, &built[count++]);
    }
    return count;
}
