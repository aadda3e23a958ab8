#include "candidate.h"

#include "cost_curve.h"

/* Follows the busiest level from its line rate down to the rate that the candidate attains. */
static void explain_rate(const collective *call, const candidate *which, double bytes,
                         model_candidate *parts)
{
    int index = limiting_level(call, which);
    const level *on = &call->group.levels[index];
    const stage *work = &which->stages[index];
    const fabric_tier *tier = on->tier;
    int bond = tier->topology == TOPOLOGY_FAT_TREE ? tier->described.network.bond : 1;

    parts->limiting_tier = tier->index;
    parts->links = on->links * bond;
    parts->line_rate_bytes_per_s = on->links * tier->line_rate_bytes_per_s;
    parts->packet_efficiency = tier->packet_efficiency;
    parts->path_efficiency = tier->path_efficiency;
    parts->protocol_efficiency =
        level_costs(call, index)->protocol_efficiency[variant_protocol(which->variant)];
    parts->algorithm_efficiency = algorithm_efficiency(
        &library_of(call)->algorithms[which->algorithm], (link_role)tier->described.link.role);
    /* From a root, or between two ends, the rank that matters is the busiest and not the mean. */
    bool from_root = call->pattern == PATTERN_ROOT_SHARDS;
    parts->traffic_factor = call->pattern & SENDS ? 1
                            : from_root           ? work->traffic * call->group.ranks
                                                  : work->traffic;
    parts->sharing = work->load > 0 ? parts->traffic_factor / (work->load * on->links) : 1;
    parts->attained_rate_bytes_per_s = parts->line_rate_bytes_per_s * parts->packet_efficiency *
                                       parts->path_efficiency * parts->protocol_efficiency *
                                       parts->algorithm_efficiency * parts->sharing;
    parts->wire_s = bytes * parts->traffic_factor / parts->attained_rate_bytes_per_s;
}

void explain_candidate(const collective *call, const candidate *which, double bytes,
                       model_candidate *parts)
{
    parts->limiting_tier = -1;
    if (call->group.level_count)
        explain_rate(call, which, bytes, parts);
    parts->time_s = alpha_beta_time_s(&which->cost, bytes);
    parts->launch_s = which->cost.launch_s;
    parts->steps_s = which->cost.latency_s - wide_send_wait_s(call, which);
    parts->kernel_s = max(bytes * which->cost.s_per_byte - parts->wire_s, 0);
    parts->ramp_s = alpha_beta_ramp_s(&which->cost, bytes) + wide_send_wait_s(call, which);
}
