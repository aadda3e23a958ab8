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
    int count;
    correction_curve curves[];
} correction;

group_position group_position_of(int ranks, int nodes);

/* The `scale` and the mapped bytes of the formula above, for one group and size. */
typedef struct remapping {
    double scale;
    double bytes;
} remapping;

/* Blends the curves of nearby groups. Far from them all, it changes nothing. */
remapping correction_remap(const correction *table, const collective *call, double bytes);

double corrected_time_s(const cost_curve *curve, remapping mapped, double bytes);

/* Of two that the line rate holds to the same time, the one that would be faster is cheaper. */
bool corrected_is_cheaper(const cost_curve *first, const cost_curve *second, remapping mapped,
                          double bytes);

/* The index of the cheapest curve after the correction. */
int corrected_cheapest(const cost_curve *curves, int count, remapping mapped, double bytes);

void corrected_predict(const cost_curve *curve, remapping mapped, double bytes,
                       model_prediction *prediction);

/* Adds the interval and the evidence to what corrected_predict() gave. */
void corrected_interval(const correction *table, const collective *call, const interval *widths,
                        const candidate_costs *all, remapping mapped, double bytes,
                        model_prediction *prediction);

refusal predict_corrected(const cost_model *system, const correction *table,
                          const model_query *query, const group_members *members,
                          bool with_interval, model_prediction *prediction);

#endif
