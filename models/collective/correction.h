/* A calibration's correction over size, for what the physics misses:
 *
 *     time = max(scale x curve(mapped bytes), time at line rate)
 *
 * The mapped size never falls as the size grows, and depends on no hardware. So a corrected time
 * rises with the size and falls with better hardware, as the curve itself does. */
#ifndef MODELS_CORRECTION_H
#define MODELS_CORRECTION_H

#include "candidate.h"
#include "forecast.h"

enum {
    CORRECTION_MAX_FACTORS = 51
};

/* Where a group lies among the others, in octaves. */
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

typedef struct remapping {
    double scale;
    double bytes;
} remapping;

/* Blends the curves of nearby groups. Far from them all, it changes nothing. */
remapping correction_remap(const correction *table, const collective *call, double bytes);

double corrected_time_s(const collective *call, const candidate *which, remapping mapped,
                        double bytes);

/* Of two that the line rate holds to the same time, the one that would be faster is cheaper. */
bool corrected_is_cheaper(const collective *call, const candidate *first, const candidate *second,
                          remapping mapped, double bytes);

void corrected_fill(const forecast *basis, remapping mapped, double bytes, double time_s,
                    model_prediction *prediction);

refusal predict_corrected(const fabric *system, const correction *table, const model_query *query,
                          model_prediction *prediction);

#endif
