#include "prediction.h"

#include "models/arithmetic.h"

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

RARE static refusal narrow_to_ends(collective *call, const int *accelerators)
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

static inline model_evidence evidence_for(const collective *call, method which)
{
    const evidence_description *evidence = &call->system->description->evidence;
    if (evidence->basis != MODEL_EVIDENCE_MEASURED)
        return (model_evidence)evidence->basis;
    const placement *placed = &call->placed;
    int nodes = placed_nodes(call->system, placed)->count;
    /* Published runs use what the library picks by itself, and that is never SHARP. */
    unsigned measured_methods =
        call->system->automatic_methods[call->query->op] & ~METHOD_BIT(SHARP);
    bool covered = ((measured_methods >> which & 1U) || !call->group.level_count) &&
                   (evidence->ops >> call->query->op & 1U) && placed->ranks <= evidence->ranks &&
                   nodes <= evidence->nodes && nodes >= evidence->least_nodes;
    return covered ? MODEL_EVIDENCE_MEASURED : MODEL_EVIDENCE_EXTRAPOLATED;
}

static inline void set_interval(const collective *call, method which, forecast *built)
{
    const interval_description *interval = &call->system->description->library.interval;
    built->evidence = evidence_for(call, which);
    double scale = built->evidence == MODEL_EVIDENCE_MEASURED       ? 1
                   : built->evidence == MODEL_EVIDENCE_EXTRAPOLATED ? interval->extrapolated_scale
                                                                    : interval->specification_scale;
    built->latency_width =
        scale * (interval->latency_width + (call->group.has_network ? interval->network_width : 0));
    built->transfer_width = scale * interval->transfer_width;
}

static inline double busy_s_per_byte(const collective *call, const candidate *chosen, int index)
{
    const tier_costs *costs = &call->group.levels[index].tier->costs[chosen->method];
    return chosen->stages[index].load * costs->link_s_per_byte[chosen->lane];
}

int limiting_level(const collective *call, const candidate *chosen)
{
    int busiest = 0;
    for (int i = 1; i < call->group.level_count; i++)
        if (busy_s_per_byte(call, chosen, i) > busy_s_per_byte(call, chosen, busiest))
            busiest = i;
    return busiest;
}

static inline void set_tiers(const collective *call, const candidate *chosen, forecast *built)
{
    const view *group = &call->group;
    memset(built->tier_traffic, 0, sizeof built->tier_traffic);
    memset(built->tier_s_per_byte, 0, sizeof built->tier_s_per_byte);
    built->line_s_per_byte = 0;
    for (int i = 0; i < group->level_count; i++) {
        const fabric_tier *tier = group->levels[i].tier;
        built->tier_traffic[tier->index] = chosen->stages[i].traffic;
        built->tier_s_per_byte[tier->index] = busy_s_per_byte(call, chosen, i);
        built->line_s_per_byte =
            max(built->line_s_per_byte, chosen->stages[i].load * tier->line_s_per_byte);
    }
    built->limiting_tier =
        group->level_count ? group->levels[limiting_level(call, chosen)].tier->index : -1;
}

void forecast_build(const collective *call, const candidate *chosen, forecast *built)
{
    built->cost = chosen->cost;
    built->latency_s = chosen->cost.launch_s + chosen->cost.latency_s - plateau_s(call, chosen);
    built->algorithm = method_algorithm(chosen->method);
    built->protocol = (model_protocol)(MODEL_PROTOCOL_LL + lane_protocol(chosen->lane));
    built->bus_factor = bus_factor_from(call->query->op, 1 - call->group.per_rank);
    set_tiers(call, chosen, built);
    set_interval(call, chosen->method, built);
}

__attribute__((flatten)) refusal predict(const fabric *system, const model_query *query,
                                         model_prediction *prediction)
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
    if (refused)
        return refused;
    forecast basis;
    forecast_build(&call, &chosen, &basis);
    forecast_fill(&basis, (double)query->bytes, curve_time_s(&basis.cost, (double)query->bytes),
                  prediction);
    return REFUSAL_NONE;
}
