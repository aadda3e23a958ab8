#include "candidate.h"

#include "cost_curve.h"
#include "models/fabric/link.h"

/* The algorithms that send straight to their peers need no ring. */
static bool lacks_ring(const collective *call, const candidate *which, const level *on)
{
    model_algorithm algorithm = candidate_algorithm(which);
    return !which->kernel && on->tier->topology == TOPOLOGY_GRAPH &&
           call->placed.graph.rings == 0 && algorithm != MODEL_ALGORITHM_DIRECT &&
           algorithm != MODEL_ALGORITHM_FAN_OUT;
}

/* The model counts the host link as `detour_links` of the graph's own. This restates the same rate
 * in the host link's terms. */
static void restate_on_host_link(const fabric_tier *tier, model_candidate *parts)
{
    const link_description *via = &tier->described.via;
    parts->sharing *= parts->links / tier->detour_links;
    parts->protocol_efficiency *= tier->detour_links * tier_payload_rate_bytes_per_s(tier) /
                                  link_payload_rate_bytes_per_s(via);
    parts->links = parts->path_efficiency = 1;
    parts->line_rate_bytes_per_s = link_line_rate_bytes_per_s(via);
    parts->packet_efficiency = link_stream_efficiency(via);
}

static void explain_software(const collective *call, const candidate *which, int index,
                             model_candidate *parts)
{
    const level *on = &call->group.levels[index];
    const link_description *link = &on->tier->described.link;
    if (which->kernel) {
        parts->protocol_efficiency = link->transport.efficiency;
        parts->algorithm_efficiency =
            kernel_efficiency(kernel_of(call), on->tier, which->scheme == SCHEME_MULTIMEM);
        return;
    }
    parts->protocol_efficiency =
        level_costs(call, index)->protocol_efficiency[variant_protocol(which->variant)];
    parts->algorithm_efficiency = algorithm_efficiency(
        &library_of(call)->algorithms[which->algorithm], (link_role)link->role);
}

/* Follows the busiest level from its line rate down to the rate that the candidate attains. */
static void explain_rate(const collective *call, const candidate *which, int limiting_tier,
                         double bytes, model_candidate *parts)
{
    int index = 0;
    while (call->group.levels[index].tier->index != limiting_tier)
        index++;
    const level *on = &call->group.levels[index];
    const stage *work = &which->stages[index];
    const fabric_tier *tier = on->tier;
    int bond = tier->topology == TOPOLOGY_FAT_TREE ? tier->described.network.bond : 1;

    parts->links = on->links * bond;
    parts->line_rate_bytes_per_s = on->links * tier->line_rate_bytes_per_s;
    parts->packet_efficiency = tier->packet_efficiency;
    parts->path_efficiency = tier->path_efficiency;
    explain_software(call, which, index, parts);
    /* From a root, or between two ends, the rank that matters is the busiest and not the mean. */
    bool from_root = call->pattern == PATTERN_ROOT_SHARDS;
    parts->traffic_factor = call->pattern & SENDS ? 1
                            : from_root           ? work->traffic * call->group.ranks
                                                  : work->traffic;
    parts->sharing = work->load > 0 ? parts->traffic_factor / (work->load * on->links) : 1;
    parts->lacks_ring = lacks_ring(call, which, on);
    parts->uses_via = parts->lacks_ring && tier->detour_links > 0;
    if (parts->uses_via)
        restate_on_host_link(tier, parts);
    parts->attained_rate_bytes_per_s = parts->line_rate_bytes_per_s * parts->packet_efficiency *
                                       parts->path_efficiency * parts->protocol_efficiency *
                                       parts->algorithm_efficiency * parts->sharing;
    parts->wire_s = bytes * parts->traffic_factor / parts->attained_rate_bytes_per_s;
}

void explain_candidate(const collective *call, const candidate_costs *all, int index, double bytes,
                       model_candidate *parts)
{
    candidate which;
    cost_curve curve;
    candidate_at(call, all, index, &which);
    cost_curve_build(call, all, index, &curve);
    parts->limiting_tier = curve.limiting_tier;
    if (call->group.level_count)
        explain_rate(call, &which, curve.limiting_tier, bytes, parts);
    parts->time_s = alpha_beta_time_s(&which.cost, bytes);
    parts->launch_s = which.cost.launch_s;
    parts->steps_s = which.cost.latency_s - wide_send_wait_s(call, &which);
    parts->kernel_s = max(bytes * which.cost.s_per_byte - parts->wire_s, 0);
    parts->ramp_s = alpha_beta_ramp_s(&which.cost, bytes) + wide_send_wait_s(call, &which);
}
