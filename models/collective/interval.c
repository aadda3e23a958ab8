#include "interval.h"

static inline time_factors blend(time_factors from, time_factors to, double share)
{
    return (time_factors){from.latency + share * (to.latency - from.latency),
                          from.transfer + share * (to.transfer - from.transfer)};
}

void interval_build(interval *built, const collective *call, double line_s_per_byte)
{
    const interval_limits *limits =
        &call->system->intervals[running_kernel(call)][call->group.has_network];
    const interval_factors *near = &limits->near;
    const interval_factors *far = &limits->far;
    model_evidence basis = call->system->bases[running_kernel(call)];
    nearest_range nearest = {NULL, INFINITY};
    if (basis == MODEL_EVIDENCE_MEASURED && call->group.level_count)
        nearest = nearest_like(call);

    *built = (interval){{0, INFINITY}, *far, *far, line_s_per_byte, basis};
    if (nearest.distance > 1 && basis == MODEL_EVIDENCE_MEASURED)
        built->evidence = MODEL_EVIDENCE_EXTRAPOLATED;
    if (!nearest.timed || (nearest.distance > 1 && nearest.distance >= limits->reach))
        return;
    built->timed_bytes = nearest.timed->bytes;
    built->within = *near;
    if (nearest.distance > 1) {
        double share = (1 - 1 / nearest.distance) / (1 - 1 / limits->reach);
        built->within = (interval_factors){blend(near->low, far->low, share),
                                           blend(near->high, far->high, share)};
    }
}

time_bounds interval_bounds(const interval *self, const cost_row *rows, unsigned chosen,
                            double bytes)
{
    double lows_s[LANES];
    double highs_s[LANES];
    FOR_EACH_LANE (lane)
        lows_s[lane] = highs_s[lane] = INFINITY;
    for (; chosen; chosen &= chosen - 1) {
        const cost_row *row = &rows[lowest_bit(chosen)];
        FOR_EACH_LANE (lane) {
            alpha_beta cost = lane_cost(row, lane);
            time_bounds bounds = cost_bounds(self, &cost, bytes);
            lows_s[lane] = min(bounds.low_s, lows_s[lane]);
            highs_s[lane] = min(bounds.high_s, highs_s[lane]);
        }
    }
    return (time_bounds){least_lane(lows_s), least_lane(highs_s)};
}

/* Above the sizes timed, the time that is added beyond the largest has the far width. Below them,
 * each end moves out by the square root of the factor by which the time has fallen, until it has
 * the far width. Both meet the bounds at the edge, and neither falls as the size grows. */
time_bounds interval_widen(const interval *self, double bytes, const time_bounds *edge,
                           time_bounds here)
{
    const interval_factors *near = &self->within;
    const interval_factors *far = &self->beyond;
    if (bytes > self->timed_bytes.most) {
        here.low_s =
            edge->low_s + (here.low_s - edge->low_s) * (near->low.transfer / far->low.transfer);
        here.high_s = edge->high_s +
                      (here.high_s - edge->high_s) * (far->high.transfer / near->high.transfer);
    } else {
        here.low_s *= max(sqrt(here.high_s / edge->high_s), near->low.latency / far->low.latency);
        here.high_s = min(sqrt(here.high_s * edge->high_s),
                          here.high_s * (far->high.latency / near->high.latency));
    }
    return here;
}
