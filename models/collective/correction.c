#include "correction.h"

/* The weight of no correction at all, which is about that of a curve 1.5 octaves away. */
static const double UNCORRECTED_WEIGHT = 0.2;

/* Keeps a curve's weight finite on its own group. */
static const double LEAST_SQUARED_DISTANCE = 1e-9;

group_position group_position_of(int ranks, int nodes)
{
    return (group_position){log2(nodes), log2((double)ranks / nodes)};
}

/* Shepard's weight, ((1 - d / reach) / d)^2, passes smoothly through each measured group. What was
 * measured inside one node says nothing about several, nor the reverse. */
static double weight_at(const correction_curve *measured, group_position here)
{
    double nodes = (here.nodes - measured->position.nodes) * measured->node_distance;
    double ranks = here.ranks_per_node - measured->position.ranks_per_node;
    double squared = nodes * nodes + ranks * ranks + LEAST_SQUARED_DISTANCE;
    if (squared >= CORRECTION_REACH_OCTAVES * CORRECTION_REACH_OCTAVES ||
        (here.nodes > 0) != (measured->position.nodes > 0))
        return 0;
    double root = 1 / sqrt(squared) - 1.0 / CORRECTION_REACH_OCTAVES;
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
    group_position here = group_position_of(call->query->ranks, collective_nodes(call));
    double weights = UNCORRECTED_WEIGHT;
    remapping sum = {UNCORRECTED_WEIGHT, UNCORRECTED_WEIGHT * bytes};
    for (const correction_curve *at = table->curves; at < table->curves + table->count; at++) {
        double weight = at->op == library_op(call->query->op) ? weight_at(at, here) : 0;
        if (weight > 0) {
            weights += weight;
            sum.scale += weight * at->scale;
            double stretch = at->follows_total_size ? 1 : call->query->ranks / at->ranks;
            sum.bytes += weight * stretch * scaled_bytes(at, bytes / stretch);
        }
    }
    return (remapping){sum.scale / weights, sum.bytes / sum.scale};
}

static remapping remapping_of(const cost_curve *curve, remapping mapped, double bytes)
{
    return curve->kernel ? (remapping){1, bytes} : mapped;
}

double corrected_time_s(const cost_curve *curve, remapping mapped, double bytes)
{
    mapped = remapping_of(curve, mapped, bytes);
    return max(mapped.scale * alpha_beta_time_s(&curve->cost, mapped.bytes),
               line_rate_time_s(curve, bytes));
}

bool corrected_is_cheaper(const cost_curve *first, const cost_curve *second, remapping mapped,
                          double bytes)
{
    double first_s = corrected_time_s(first, mapped, bytes);
    double second_s = corrected_time_s(second, mapped, bytes);
    if (first_s != second_s)
        return first_s < second_s;
    return alpha_beta_time_s(&first->cost, mapped.bytes) <
           alpha_beta_time_s(&second->cost, mapped.bytes);
}

int corrected_cheapest(const cost_curve *curves, int count, remapping mapped, double bytes)
{
    int best = 0;
    for (int i = 1; i < count; i++)
        if (corrected_is_cheaper(&curves[i], &curves[best], mapped, bytes))
            best = i;
    return best;
}

void corrected_predict(const cost_curve *curve, remapping mapped, double bytes,
                       model_prediction *prediction)
{
    cost_curve scaled = *curve;
    scaled.latency_s *= remapping_of(curve, mapped, bytes).scale;
    cost_curve_predict(&scaled, bytes, corrected_time_s(curve, mapped, bytes), prediction);
    for (int tier = 0; tier < MODEL_MAX_TIERS; tier++)
        prediction->tier_busy_s[tier] = min(prediction->tier_busy_s[tier], prediction->time_s);
}

static time_bounds corrected_bounds(const interval *widths, const candidate_costs *all,
                                    remapping mapped, double bytes)
{
    time_bounds bounds = interval_bounds(widths, all->costs, all->library_count, mapped.bytes);
    bounds.low_s *= mapped.scale;
    bounds.high_s *= mapped.scale;
    for (int i = all->library_count; i < all->count; i++)
        offer_bounds(&bounds, widths, i, &all->costs[i], bytes);
    return bounds;
}

void corrected_interval(const correction *table, const collective *call, const interval *widths,
                        const candidate_costs *all, remapping mapped, double bytes,
                        model_prediction *prediction)
{
    time_bounds here = corrected_bounds(widths, all, mapped, bytes);
    double edge_bytes = interval_edge_bytes(widths, bytes);
    if (edge_bytes != bytes) {
        time_bounds edge =
            corrected_bounds(widths, all, correction_remap(table, call, edge_bytes), edge_bytes);
        here = interval_widen(widths, bytes, &edge, here);
    }
    here.cheapest.time_s = prediction->time_s;
    interval_predict(widths, bytes, &here, prediction);
}

refusal predict_corrected(const cost_model *system, const correction *table,
                          const model_query *query, const group_members *members,
                          bool with_interval, model_prediction *prediction)
{
    collective call;
    refusal refused = collective_resolve(&call, system, query, members);
    if (refused)
        return refused;
    double bytes = (double)query->bytes;
    remapping mapped = correction_remap(table, &call, bytes);
    candidate chosen;
    candidate_costs all;
    refused = cheapest_candidate(&call, mapped.bytes, &chosen, &all);
    if (refused)
        return refused;
    cost_curve curves[MAX_CANDIDATES];
    cost_curve_build(&call, &chosen, &curves[0]);
    /* The cheapest at the mapped size stays so, unless its links' line rate holds it back, or it
     * competes with a kernel. */
    int best = 0;
    if (call.schemes || line_rate_time_s(&curves[0], bytes) >
                            mapped.scale * alpha_beta_time_s(&chosen.cost, mapped.bytes))
        best = corrected_cheapest(curves, cost_curves_build(&call, curves), mapped, bytes);
    corrected_predict(&curves[best], mapped, bytes, prediction);
    if (!with_interval)
        return REFUSAL_NONE;
    interval widths;
    interval_build(&widths, &call, all.line_s_per_byte);
    corrected_interval(table, &call, &widths, &all, mapped, bytes, prediction);
    return REFUSAL_NONE;
}
