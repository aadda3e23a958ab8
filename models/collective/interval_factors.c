#include "interval_factors.h"

#include "models/arithmetic.h"

/* The low end could fall as the size grows if its latency factor were the smaller. */
static interval_factors factors_of(const interval_widths *widths, double scale, bool has_network)
{
    double network = has_network ? widths->network : 0;
    double low_latency = max(widths->latency + widths->network_low * network, widths->transfer);
    double low_scale = scale * widths->low;
    return (interval_factors){
        {1 + low_scale * low_latency, 1 + low_scale * widths->transfer},
        {1 + scale * (widths->latency + network), 1 + scale * widths->transfer}};
}

static time_factors wider(time_factors first, time_factors second)
{
    return (time_factors){max(first.latency, second.latency), max(first.transfer, second.transfer)};
}

/* Far from its own timings, a calibration knows no more than its base did. */
interval_limits interval_limits_of(const interval_description *described, model_evidence basis,
                                   bool has_network)
{
    bool has_base = described->base.latency + described->base.transfer > 0;
    double far_scale = basis == MODEL_EVIDENCE_SPECIFICATION ? described->specification_scale
                                                             : described->extrapolated_scale;
    interval_factors near = factors_of(&described->own, 1, has_network);
    interval_factors far =
        factors_of(has_base ? &described->base : &described->own, far_scale, has_network);
    return (interval_limits){
        near, {wider(far.low, near.low), wider(far.high, near.high)}, described->reach};
}
