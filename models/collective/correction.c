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

void correction_blend_build(correction_blend *built, const collective *call)
{
    const correction *table = call->system->correction;
    model_op op = library_op(call->query->op);
    int ranks = call->query->ranks;
    group_position here = group_position_of(ranks, collective_nodes(call));
    double weights = UNCORRECTED_WEIGHT;
    double scales = UNCORRECTED_WEIGHT;
    built->count = 0;
    for (int i = table->first[op]; i < table->first[op + 1]; i++) {
        const correction_curve *at = &table->curves[i];
        double weight = weight_at(at, here);
        if (weight <= 0)
            continue;
        weights += weight;
        scales += weight * at->scale;
        double stretch = at->follows_total_size ? 1 : ranks / at->ranks;
        built->curves[built->count++] =
            (struct blended_curve){at, weight, at->first_bytes * stretch};
    }
    built->scale = scales / weights;
    built->per_weight = 1 / scales;
}

size_t correction_blend_size_bytes(const collective *call)
{
    correction_blend blend;
    correction_blend_build(&blend, call);
    return offsetof(correction_blend, curves) + (size_t)blend.count * sizeof *blend.curves;
}

/* The index of the last measured size that is not above this one, or else of the first. */
static inline int octave_of(const struct blended_curve *curve, double bytes)
{
    int octave = log2_of_ratio(bytes, curve->first_bytes);
    return min_int(max_int(octave, 0), curve->measured->factor_count - 1);
}

static inline double measured_bytes(const struct blended_curve *curve, int octave)
{
    return curve->first_bytes * (double)(INT64_C(1) << octave);
}

/* Straight lines join the measured sizes. Past the last, the difference that it made stays the
 * same number of bytes, and so fades. */
static inline double scaled_bytes(const struct blended_curve *curve, double bytes)
{
    const double *factors = curve->measured->factors;
    int octave = octave_of(curve, bytes);
    double from_bytes = min(measured_bytes(curve, octave), bytes);
    double slope =
        octave + 1 < curve->measured->factor_count ? 2 * factors[octave + 1] - factors[octave] : 1;
    return factors[octave] * from_bytes + slope * (bytes - from_bytes);
}

remapping correction_remap(const correction_blend *blend, double bytes)
{
    if (!blend)
        return (remapping){1, bytes};
    double sum_bytes = UNCORRECTED_WEIGHT * bytes;
    for (int i = 0; i < blend->count; i++)
        sum_bytes += blend->curves[i].weight * scaled_bytes(&blend->curves[i], bytes);
    return (remapping){blend->scale, blend->count ? sum_bytes * blend->per_weight : bytes};
}

double correction_next_bend_bytes(const correction_blend *blend, double bytes)
{
    double next_bytes = INFINITY;
    for (const struct blended_curve *at = blend->curves; at < blend->curves + blend->count; at++) {
        int octave = octave_of(at, bytes);
        octave += measured_bytes(at, octave) <= bytes;
        if (octave < at->measured->factor_count)
            next_bytes = min(next_bytes, measured_bytes(at, octave));
    }
    return next_bytes;
}

static inline double unlimited_time_s(const candidate_costs *all, int index, remapping mapped,
                                      double bytes)
{
    alpha_beta cost = lane_cost(&all->rows[index / LANES], index % LANES);
    return remapped_time_s(&cost, index < FIRST_SCHEME_INDEX ? mapped : (remapping){1, bytes});
}

RARE cheapest_cost corrected_cheapest_among(const candidate_costs *all, uint64_t among,
                                            remapping mapped, double bytes)
{
    cheapest_cost best = {-1, INFINITY};
    double best_unlimited_s = INFINITY;
    for (among &= all->runnable; among; among &= among - 1) {
        int index = __builtin_ctzll(among);
        double unlimited_s = unlimited_time_s(all, index, mapped, bytes);
        double time_s = max(unlimited_s, line_rate_time_s(all, index, bytes));
        if (time_s < best.time_s || (time_s == best.time_s && unlimited_s < best_unlimited_s)) {
            best = (cheapest_cost){index, time_s};
            best_unlimited_s = unlimited_s;
        }
    }
    return best;
}

/* The cheapest without the line rate stays so, unless that holds it back. */
cheapest_cost corrected_cheapest(const candidate_costs *all, remapping mapped, double bytes)
{
    cheapest_cost best = cheapest_in_rows(all->rows, all->used_rows & LIBRARY_ROWS, mapped.bytes);
    best.time_s *= mapped.scale;
    if (all->used_rows & ~LIBRARY_ROWS) {
        cheapest_cost scheme = cheapest_in_rows(all->rows, all->used_rows & ~LIBRARY_ROWS, bytes);
        best = scheme.time_s < best.time_s ? scheme : best;
    }
    return best.time_s >= line_rate_time_s(all, best.index, bytes)
               ? best
               : corrected_cheapest_among(all, all->runnable, mapped, bytes);
}

time_bounds corrected_bounds(const interval *widths, const candidate_costs *all, remapping mapped,
                             double bytes)
{
    time_bounds bounds = scale_bounds(
        interval_bounds(widths, all->rows, all->used_rows & LIBRARY_ROWS, mapped.bytes),
        mapped.scale);
    unsigned kernel_rows = all->used_rows & ~LIBRARY_ROWS;
    return kernel_rows
               ? lower_bounds(bounds, interval_bounds(widths, all->rows, kernel_rows, bytes))
               : bounds;
}
