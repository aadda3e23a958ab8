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

static inline void set_tiers(const collective *call, const candidate *chosen, cost_curve *built)
{
    const group_links *group = &call->group;
    memset(built->tier_traffic, 0, sizeof built->tier_traffic);
    memset(built->tier_s_per_byte, 0, sizeof built->tier_s_per_byte);
    int limiting_tier = -1;
    double most_s_per_byte = -1;
    for (int i = 0; i < group->level_count; i++) {
        int tier = group->levels[i].tier->index;
        double s_per_byte = busy_s_per_byte(call, chosen, i);
        built->tier_traffic[tier] = chosen->stages[i].traffic;
        built->tier_s_per_byte[tier] = s_per_byte;
        limiting_tier = s_per_byte > most_s_per_byte ? tier : limiting_tier;
        most_s_per_byte = max(s_per_byte, most_s_per_byte);
    }
    built->limiting_tier = limiting_tier;
}

void cost_curve_build(const collective *call, const candidate_costs *all, int index,
                      cost_curve *built)
{
    candidate chosen;
    candidate_at(call, all, index, &chosen);
    built->cost = chosen.cost;
    built->latency_s =
        chosen.cost.launch_s + chosen.cost.latency_s - wide_send_wait_s(call, &chosen);
    built->line_s_per_byte = all->lines_s_per_byte[index];
    built->kernel = chosen.kernel;
    built->algorithm = candidate_algorithm(&chosen);
    built->protocol = candidate_protocol(&chosen);
    built->bus_factor = bus_factor(call->pattern, call->group.per_rank);
    set_tiers(call, &chosen, built);
}
