#include "prediction.h"

#include "arithmetic.h"

#include <string.h>

static inline double bus_factor_from(model_op op, double others_share)
{
    switch (op) {
    case MODEL_ALL_REDUCE:
        return 2 * others_share;
    case MODEL_BROADCAST:
    case MODEL_REDUCE:
    case MODEL_SENDRECV:
    case MODEL_P2P:
        return 1;
    default:
        return others_share;
    }
}

double bus_factor(model_op op, int ranks)
{
    return bus_factor_from(op, 1 - 1.0 / ranks);
}

static refusal narrow_to_ends(collective *call, const int *accelerators)
{
    const model_query *query = call->query;
    int ends[2] = {query->source, query->destination};
    if (!ends[0] && !ends[1])
        ends[1] = query->ranks - 1;
    for (int i = 0; i < 2; i++)
        ends[i] = accelerators ? accelerators[ends[i]]
                               : placed_accelerator(call->system, &call->placed, ends[i]);
    return place_pair(call->system, ends[0], ends[1], &call->placed);
}

refusal collective_resolve(collective *call, const fabric *system, const model_query *query,
                           const int *accelerators, const int *sorted)
{
    call->system = system;
    call->query = query;
    refusal refused = sorted ? place_by_list(system, query, sorted, query->ranks, &call->placed)
                             : place_by_count(system, query, &call->placed);
    if (!refused && query->op == MODEL_P2P && query->ranks > 1)
        refused = narrow_to_ends(call, accelerators);
    if (!refused)
        view_build(system, &call->placed, &call->group);
    return refused;
}

candidate lone_rank_candidate(const collective *call)
{
    /* A copy reads and writes each byte. */
    double memory_bytes_per_s = call->system->description->accelerator.memory_rate_bytes_per_s;
    return (candidate){
        .method = METHOD_SEND,
        .lane = PROTOCOL_SIMPLE,
        .cost = {.launch_s = launch_s(call), .s_per_byte = 2 / memory_bytes_per_s},
    };
}

static inline model_evidence evidence_for(const collective *call)
{
    const evidence_description *evidence = &call->system->description->evidence;
    if (evidence->basis != MODEL_EVIDENCE_MEASURED)
        return (model_evidence)evidence->basis;
    const placement *placed = &call->placed;
    int nodes = fabric_has_torus(call->system) ? placed->tiers[0].count : placed->nodes.count;
    bool covered = (evidence->ops >> call->query->op & 1U) && placed->ranks <= evidence->ranks &&
                   nodes <= evidence->nodes;
    return covered ? MODEL_EVIDENCE_MEASURED : MODEL_EVIDENCE_EXTRAPOLATED;
}

/* Clusters differ more in latency than in bandwidth, so the width follows the time's make-up. */
static inline double interval_ratio(const collective *call, model_evidence evidence,
                                    double transfer_share)
{
    const interval_description *interval = &call->system->description->library.interval;
    double width = interval->latency_width +
                   (interval->transfer_width - interval->latency_width) * transfer_share;
    double scale = evidence == MODEL_EVIDENCE_MEASURED       ? 1
                   : evidence == MODEL_EVIDENCE_EXTRAPOLATED ? interval->extrapolated_scale
                                                             : interval->specification_scale;
    return 1 + width * scale;
}

static inline double busy_s_per_byte(const collective *call, const candidate *chosen, int index)
{
    const tier_costs *costs = &call->group.levels[index].tier->costs[chosen->method];
    return chosen->plan.stages[index].load * costs->link_s_per_byte[chosen->lane];
}

int limiting_level(const collective *call, const candidate *chosen)
{
    int busiest = 0;
    for (int i = 1; i < call->group.level_count; i++)
        if (busy_s_per_byte(call, chosen, i) > busy_s_per_byte(call, chosen, busiest))
            busiest = i;
    return busiest;
}

/* Returns the time that the links would take at their line rate. */
static inline double fill_tiers(const collective *call, const candidate *chosen, double bytes,
                                model_prediction *prediction)
{
    const view *group = &call->group;
    double line_s_per_byte = 0;
    memset(prediction->tier_bytes, 0, sizeof prediction->tier_bytes);
    memset(prediction->tier_busy_s, 0, sizeof prediction->tier_busy_s);
    for (int i = 0; i < group->level_count; i++) {
        const fabric_tier *tier = group->levels[i].tier;
        prediction->tier_bytes[tier->index] = bytes * chosen->plan.stages[i].traffic;
        prediction->tier_busy_s[tier->index] = bytes * busy_s_per_byte(call, chosen, i);
        line_s_per_byte =
            larger(line_s_per_byte, chosen->plan.stages[i].load * tier->line_s_per_byte);
    }
    prediction->limiting_tier =
        group->level_count ? group->levels[limiting_level(call, chosen)].tier->index : -1;
    return bytes * line_s_per_byte;
}

void prediction_fill(const collective *call, const candidate *chosen, double bytes,
                     model_prediction *prediction)
{
    const curve *cost = &chosen->cost;
    double time_s = curve_time_s(cost, bytes);
    double bytes_per_s = bytes / time_s;
    model_evidence evidence = evidence_for(call);
    double ratio = interval_ratio(call, evidence, bytes_per_s * cost->s_per_byte);
    double line_s = fill_tiers(call, chosen, bytes, prediction);

    prediction->time_s = time_s;
    prediction->low_s = larger(time_s / ratio, line_s);
    prediction->high_s = time_s * ratio;
    prediction->latency_s = cost->launch_s + cost->latency_s;
    prediction->transfer_s = larger(time_s - prediction->latency_s, 0);
    prediction->algorithm_bandwidth_bytes_per_s = bytes_per_s;
    prediction->bus_bandwidth_bytes_per_s =
        bytes_per_s * bus_factor_from(call->query->op, 1 - call->group.per_rank);
    prediction->algorithm = method_algorithm(chosen->method);
    prediction->protocol = (model_protocol)(MODEL_PROTOCOL_LL + lane_protocol(chosen->lane));
    prediction->evidence = evidence;
}

refusal predict(const fabric *system, const model_query *query, model_prediction *prediction)
{
    collective call;
    refusal refused = collective_resolve(&call, system, query, NULL, NULL);
    if (refused)
        return refused;
    candidate chosen;
    if (call.group.level_count)
        refused = cheapest_candidate(&call, (double)query->bytes, &chosen);
    else
        chosen = lone_rank_candidate(&call);
    if (!refused)
        prediction_fill(&call, &chosen, (double)query->bytes, prediction);
    return refused;
}
