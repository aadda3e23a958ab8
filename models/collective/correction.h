/* A calibration's correction over size, for what the physics misses:
 *
 *     time = max(scale x alpha_beta_time(mapped bytes), time at line rate)
 *
 * The mapped size never falls as the size grows, and depends on no hardware. So a corrected time
 * rises with the size and falls with better hardware, as an uncorrected one does. Only the library
 * is corrected: its curves say nothing about a kernel. */
#ifndef MODELS_COLLECTIVE_CORRECTION_H
#define MODELS_COLLECTIVE_CORRECTION_H

#include "cost_curve.h"
#include "interval.h"

enum {
    CORRECTION_MAX_CURVES = 1024,
    CORRECTION_MAX_FACTORS = 51,
    /* A curve has no weight this many doublings of ranks per node away from its own group, nor,
     * unless it states a reach, this many doublings of nodes. */
    CORRECTION_REACH_OCTAVES = 5
};

/* A group's size as logarithms to base 2, in which distances between groups are measured. */
typedef struct group_position {
    double nodes;
    double ranks_per_node;
} group_position;

/* What was measured on one group. At first_bytes x 2^i, scale x mapped bytes = factors[i] x bytes:
 * `scale` multiplies the latency, and a factor the transfer. No factor is below half the last. */
typedef struct correction_curve {
    model_op op;
    group_position position;
    double ranks;
    bool follows_total_size; /* on other groups; if not, it follows the size per rank */
    double node_distance;    /* of a doubling of the nodes: CORRECTION_REACH_OCTAVES / its reach */
    double scale;
    double first_bytes;
    int factor_count;
    double factors[CORRECTION_MAX_FACTORS];
} correction_curve;

typedef struct correction {
    int first[OP_COUNT + 1]; /* the curves are in order of operation; the last entry counts them */
    correction_curve curves[];
} correction;

group_position group_position_of(int ranks, int nodes);

/* The `scale` and the mapped bytes of the formula above, for one group and size. */
typedef struct remapping {
    double scale;
    double bytes;
} remapping;

static inline bool correction_applies(const collective *call, const candidate_costs *all)
{
    return call->system->correction && (all->used_rows & LIBRARY_ROWS);
}

/* The curves that bear on one group, each with its weight. Far from them all, there are none. */
typedef struct correction_blend {
    double scale;
    double per_weight; /* 1 / the sum of weight x scale, with that of no correction */
    int count;
    struct blended_curve {
        const correction_curve *measured;
        double weight;
        double first_bytes; /* the curve's own, stretched to this group */
    } curves[CORRECTION_MAX_CURVES];
} correction_blend;

/* For a call whose system has a correction. */
void correction_blend_build(correction_blend *built, const collective *call);

/* The room that the call's blend takes without its unused curves. */
size_t correction_blend_size_bytes(const collective *call);

/* Without a blend, the size maps to itself. */
remapping correction_remap(const correction_blend *blend, double bytes);

/* The next size above this one at which the mapped size changes its slope; infinite if none is. */
double correction_next_bend_bytes(const correction_blend *blend, double bytes);

/* The corrected time, unless the line rate holds it back. */
static inline double remapped_time_s(const alpha_beta *cost, remapping mapped)
{
    return mapped.scale * alpha_beta_time_s(cost, mapped.bytes);
}

/* The cheapest after the correction, of the candidates that have a bit in `among`; index -1 if none
 * of them runs. Of two that the line rate holds to one time, it is the one that would be faster. */
cheapest_cost corrected_cheapest_among(const candidate_costs *all, uint64_t among, remapping mapped,
                                       double bytes);

/* The same of all the candidates, and quicker. */
cheapest_cost corrected_cheapest(const candidate_costs *all, remapping mapped, double bytes);

/* The ends of the interval at a size, if that size was timed. */
time_bounds corrected_bounds(const interval *widths, const candidate_costs *all, remapping mapped,
                             double bytes);

#endif
