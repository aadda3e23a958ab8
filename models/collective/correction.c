#include "correction.h"

#include "models/arithmetic.h"
#include "prediction.h"

/* A curve has no say this many octaves away. */
static const double REACH_OCTAVES = 5;

/* The weight of no correction at all, which is about that of a curve 1.5 octaves away. */
static const double UNCORRECTED_WEIGHT = 0.2;

/* Keeps a curve's weight finite on its own group. */
static const double LEAST_SQUARED_DISTANCE = 1e-9;

/* What was measured inside one node says nothing about several. */
group_position group_position_of(int ranks, int nodes)
{
    return (group_position){nodes > 1 ? log2(nodes) + REACH_OCTAVES - 1 : 0,
                            log2((double)ranks / nodes)};
}

/* Shepard's weight, ((1 - d / reach) / d)^2, passes smoothly through each measured group. */
static double weight_between(group_position first, group_position second)
{
    double nodes = first.nodes - second.nodes;
    double ranks = first.ranks_per_node - second.ranks_per_node;
    double squared = nodes * nodes + ranks * ranks + LEAST_SQUARED_DISTANCE;
    if (squared >= REACH_OCTAVES * REACH_OCTAVES)
        return 0;
    double root = 1 / sqrt(squared) - 1 / REACH_OCTAVES;
    return root * root;
}

/* Straight lines join the measured sizes. Past the last, the difference that it made stays the
 * same number of bytes, and so fades. */
static double scaled_bytes(const correction_curve *measured, double bytes)
{
    double multiple = bytes / measured->first_bytes;
    if (multiple <= 1)
        return measured->factors[0] * bytes;
    int last = measured->factor_count - 1;
    int octave = min_int(ilogb(multiple), last);
    double from_bytes = measured->first_bytes * (double)(INT64_C(1) << octave);
    double slope =
        octave < last ? 2 * measured->factors[octave + 1] - measured->factors[octave] : 1;
    return measured->factors[octave] * from_bytes + slope * (bytes - from_bytes);
}

remapping correction_remap(const correction *table, const collective *call, double bytes)
{
    int nodes = placed_nodes(call->system, &call->placed)->count;
    group_position here = group_position_of(call->query->ranks, nodes);
    double weights = UNCORRECTED_WEIGHT;
    remapping sum = {UNCORRECTED_WEIGHT, UNCORRECTED_WEIGHT * bytes};
    for (const correction_curve *at = table->curves; at < table->curves + table->count; at++) {
        double weight = at->op == call->query->op ? weight_between(here, at->position) : 0;
        if (weight > 0) {
            weights += weight;
            sum.scale += weight * at->scale;
            /* Libraries change protocol at a size for each rank, so the bends move with the ranks.
             */
            double stretch = call->query->ranks / at->ranks;
            sum.bytes += weight * stretch * scaled_bytes(at, bytes / stretch);
        }
    }
    return (remapping){sum.scale / weights, sum.bytes / sum.scale};
}

static double line_time_s(const collective *call, const candidate *which, double bytes)
{
    double s_per_byte = 0;
    for (int i = 0; i < call->group.level_count; i++)
        s_per_byte =
            max(s_per_byte, which->stages[i].load * call->group.levels[i].tier->line_s_per_byte);
    return bytes * s_per_byte;
}

double corrected_time_s(const collective *call, const candidate *which, remapping mapped,
                        double bytes)
{
    return max(mapped.scale * curve_time_s(&which->cost, mapped.bytes),
               line_time_s(call, which, bytes));
}

bool corrected_is_cheaper(const collective *call, const candidate *first, const candidate *second,
                          remapping mapped, double bytes)
{
    double first_s = corrected_time_s(call, first, mapped, bytes);
    double second_s = corrected_time_s(call, second, mapped, bytes);
    if (first_s != second_s)
        return first_s < second_s;
    return curve_time_s(&first->cost, mapped.bytes) < curve_time_s(&second->cost, mapped.bytes);
}

void corrected_fill(const forecast *basis, remapping mapped, double bytes, double time_s,
                    model_prediction *prediction)
{
    forecast scaled = *basis;
    scaled.latency_s *= mapped.scale;
    scaled.cost.s_per_byte *= mapped.scale * mapped.bytes / bytes;
    forecast_fill(&scaled, bytes, time_s, prediction);
    for (int tier = 0; tier < MODEL_MAX_TIERS; tier++)
        prediction->tier_busy_s[tier] = min(prediction->tier_busy_s[tier], prediction->time_s);
}

/* The cheapest at the mapped size stays so, unless its links' line rate holds it back. */
static void reconsider(const collective *call, remapping mapped, double bytes, candidate *chosen)
{
    if (line_time_s(call, chosen, bytes) <=
        mapped.scale * curve_time_s(&chosen->cost, mapped.bytes))
        return;
    for (method which = 0; which < METHOD_COUNT; which++) {
        for (int lane = 0; lane < LANES && (methods_for_op(call->query->op) >> which & 1U);
             lane++) {
            candidate other;
            if (!candidate_build(call, which, lane, &other) &&
                corrected_is_cheaper(call, &other, chosen, mapped, bytes))
                *chosen = other;
        }
    }
}

refusal predict_corrected(const fabric *system, const correction *table, const model_query *query,
                          model_prediction *prediction)
{
    collective call;
    refusal refused = collective_resolve(&call, system, query, NULL, NULL);
    if (refused)
        return refused;
    double bytes = (double)query->bytes;
    remapping mapped = correction_remap(table, &call, bytes);
    candidate chosen = lone_rank_candidate(&call);
    if (call.group.level_count)
        refused = cheapest_candidate(&call, mapped.bytes, &chosen);
    if (refused)
        return refused;
    reconsider(&call, mapped, bytes, &chosen);
    forecast basis;
    forecast_build(&call, &chosen, &basis);
    corrected_fill(&basis, mapped, bytes, corrected_time_s(&call, &chosen, mapped, bytes),
                   prediction);
    return REFUSAL_NONE;
}
