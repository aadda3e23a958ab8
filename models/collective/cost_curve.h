/* A cost curve is all of one candidate's prediction that does not depend on the size. */
#ifndef MODELS_COLLECTIVE_COST_CURVE_H
#define MODELS_COLLECTIVE_COST_CURVE_H

#include "candidate.h"

typedef struct cost_curve {
    alpha_beta cost;
    double latency_s;                        /* as it is reported, with the launch */
    double tier_traffic[MODEL_MAX_TIERS];    /* what a rank sends, for each byte of the size */
    double tier_s_per_byte[MODEL_MAX_TIERS]; /* on each tier's busiest link */
    double line_s_per_byte;                  /* on the busiest link of all, at its line rate */
    double bus_factor;
    model_kernel kernel;
    model_algorithm algorithm;
    model_protocol protocol;
    int limiting_tier;
} cost_curve;

void cost_curve_build(const collective *call, const candidate_costs *all, int index,
                      cost_curve *built);

/* Sibling groups run at once, so a prediction is that of the slowest. It starts as one that the
 * first sibling will replace. */
static inline void prediction_start(model_prediction *prediction)
{
    prediction->time_s = -1;
    prediction->low_s = prediction->high_s = 0;
    prediction->evidence = MODEL_EVIDENCE_MEASURED;
}

/* Fills in all but the interval and the evidence, if `time_s` is the slowest yet. `scale` is what a
 * calibration's correction multiplies the library's latency by. */
static inline void cost_curve_predict(const cost_curve *restrict curve, double scale, double bytes,
                                      double time_s, model_prediction *restrict prediction)
{
    if (time_s <= prediction->time_s)
        return;
    double bytes_per_s = time_s > 0 ? bytes / time_s : 0;
    prediction->time_s = time_s;
    prediction->latency_s = min(curve->latency_s * (curve->kernel ? 1 : scale), time_s);
    prediction->transfer_s = time_s - prediction->latency_s;
    prediction->algorithm_bandwidth_bytes_per_s = bytes_per_s;
    prediction->bus_bandwidth_bytes_per_s = bytes_per_s * curve->bus_factor;
    prediction->kernel = curve->kernel;
    prediction->algorithm = curve->algorithm;
    prediction->protocol = curve->protocol;
    prediction->limiting_tier = curve->limiting_tier;
    for (int tier = 0; tier < MODEL_MAX_TIERS; tier++) {
        prediction->tier_bytes[tier] = bytes * curve->tier_traffic[tier];
        prediction->tier_busy_s[tier] = min(bytes * curve->tier_s_per_byte[tier], time_s);
    }
}

#endif
