/* All of a prediction that does not depend on the size. */
#ifndef MODELS_FORECAST_H
#define MODELS_FORECAST_H

#include "curve.h"

#include <flitwise/model.h>

typedef struct forecast {
    curve cost;
    double latency_s; /* as reported: with the launch, and without a plateau */
    double tier_traffic[MODEL_MAX_TIERS];
    double tier_s_per_byte[MODEL_MAX_TIERS];
    double line_s_per_byte; /* on the busiest link, at its line rate */
    double bus_factor;
    double latency_width;
    double transfer_width;
    model_algorithm algorithm;
    model_protocol protocol;
    model_evidence evidence;
    int limiting_tier;
} forecast;

/* Clusters differ more in latency than in bandwidth, so the interval follows the time's make-up. */
static inline void forecast_fill(const forecast *restrict basis, double bytes, double time_s,
                                 model_prediction *restrict prediction)
{
    const curve *cost = &basis->cost;
    double bytes_per_s = bytes / time_s;
    double transfer_share = min(bytes_per_s * cost->s_per_byte, 1);
    double ratio =
        1 + basis->latency_width + (basis->transfer_width - basis->latency_width) * transfer_share;

    prediction->time_s = time_s;
    prediction->low_s = max(time_s / ratio, min(bytes * basis->line_s_per_byte, time_s));
    prediction->high_s = time_s * ratio;
    prediction->latency_s = min(basis->latency_s, time_s);
    prediction->transfer_s = time_s - prediction->latency_s;
    prediction->algorithm_bandwidth_bytes_per_s = bytes_per_s;
    prediction->bus_bandwidth_bytes_per_s = bytes_per_s * basis->bus_factor;
    prediction->algorithm = basis->algorithm;
    prediction->protocol = basis->protocol;
    prediction->evidence = basis->evidence;
    prediction->limiting_tier = basis->limiting_tier;
    for (int tier = 0; tier < MODEL_MAX_TIERS; tier++) {
        prediction->tier_bytes[tier] = bytes * basis->tier_traffic[tier];
        prediction->tier_busy_s[tier] = bytes * basis->tier_s_per_byte[tier];
    }
}

#endif
