#include "explanation.h"

#include "models/arithmetic.h"
#include "prediction.h"

static void explain_rate(const collective *call, const candidate *which, double bytes,
                         model_candidate *parts)
{
    const system_description *description = call->system->description;
    int index = limiting_level(call, which);
    const level *on = &call->group.levels[index];
    const stage *work = &which->stages[index];
    const fabric_tier *tier = on->tier;
    int bond =
        tier->topology == TOPOLOGY_FAT_TREE ? description->tiers[tier->index].network.bond : 1;

    parts->limiting_tier = tier->index;
    parts->links = on->links * bond;
    parts->line_rate_bytes_per_s = on->links * tier->line_rate_bytes_per_s;
    parts->packet_efficiency = tier->packet_efficiency;
    parts->path_efficiency = tier->path_efficiency;
    parts->protocol_efficiency = tier->protocol_efficiency[lane_protocol(which->lane)];
    parts->algorithm_efficiency = method_efficiency(description, tier->index, which->method);
    /* From a root, or between two ends, the rank that matters is the busiest and not the mean. */
    model_op op = call->query->op;
    bool from_root = op == MODEL_GATHER || op == MODEL_SCATTER;
    parts->traffic_factor = which->method >= METHOD_SEND ? 1
                            : from_root                  ? work->traffic * call->group.ranks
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
    parts->time_s = curve_time_s(&which->cost, bytes);
    parts->launch_s = which->cost.launch_s;
    parts->steps_s = which->cost.latency_s - plateau_s(call, which);
    parts->kernel_s = max(bytes * which->cost.s_per_byte - parts->wire_s, 0);
    parts->ramp_s = curve_ramp_s(&which->cost, bytes) + plateau_s(call, which);
}
