#include "interval.h"

/* The low end could fall as the size grows if its latency factor were the smaller. */
static inline interval_factors factors_of(const interval_widths *widths, double scale,
                                          bool has_network)
{
    double network = has_network ? widths->network : 0;
    double low_latency = max(widths->latency + widths->network_low * network, widths->transfer);
    double low_scale = scale * widths->low;
    return (interval_factors){
        {1 + low_scale * low_latency, 1 + low_scale * widths->transfer},
        {1 + scale * (widths->latency + network), 1 + scale * widths->transfer}};
}

static inline time_factors wider(time_factors first, time_factors second)
{
    return (time_factors){max(first.latency, second.latency), max(first.transfer, second.transfer)};
}

static inline time_factors blend(time_factors from, time_factors to, double share)
{
    return (time_factors){from.latency + share * (to.latency - from.latency),
                          from.transfer + share * (to.transfer - from.transfer)};
}

static inline const interval_description *described_interval(const collective *call)
{
    return call->schemes ? &kernel_of(call)->interval : &library_of(call)->interval;
}

/* Far from its own timings, a calibration knows no more than its base did. */
static inline interval_factors far_factors(const collective *call, const interval_factors *near)
{
    const interval_description *described = described_interval(call);
    bool has_base = described->base.latency + described->base.transfer > 0;
    interval_factors far = factors_of(has_base ? &described->base : &described->own,
                                      timings_of(call)->basis == MODEL_EVIDENCE_SPECIFICATION
                                          ? described->specification_scale
                                          : described->extrapolated_scale,
                                      call->group.has_network);
    return (interval_factors){wider(far.low, near->low), wider(far.high, near->high)};
}

void interval_build(interval *built, const collective *call, double line_s_per_byte)
{
    const interval_description *described = described_interval(call);
    model_evidence basis = timings_of(call)->basis;
    interval_factors near = factors_of(&described->own, 1, call->group.has_network);
    interval_factors far = far_factors(call, &near);
    nearest_range nearest = {NULL, INFINITY};
    if (basis == MODEL_EVIDENCE_MEASURED && call->group.level_count)
        nearest = nearest_like(call);

    *built = (interval){{0, INFINITY}, far, far, line_s_per_byte, basis};
    if (nearest.distance > 1 && basis == MODEL_EVIDENCE_MEASURED)
        built->evidence = MODEL_EVIDENCE_EXTRAPOLATED;
    if (!nearest.timed || (nearest.distance > 1 && nearest.distance >= described->reach))
        return;
    built->timed_bytes = nearest.timed->bytes;
    built->within = near;
    if (nearest.distance > 1) {
        double share = (1 - 1 / nearest.distance) / (1 - 1 / described->reach);
        built->within =
            (interval_factors){blend(near.low, far.low, share), blend(near.high, far.high, share)};
    }
}

/* A candidate that takes this many times as long as the cheapest sets neither end. */
static inline double interval_rival_ratio(const interval *self)
{
    const time_factors *low = &self->within.low;
    const time_factors *high = &self->within.high;
    return 1.001 * max(low->latency / low->transfer,
                       max(high->latency, high->transfer) / min(high->latency, high->transfer));
}

static inline time_bounds bounds_among(const interval *self, const alpha_beta *costs, int count,
                                       const double *times_s, double cheapest_s, double bytes)
{
    double most_s = cheapest_s * interval_rival_ratio(self);
    time_bounds best = NO_BOUNDS;
    for (int i = 0; i < count; i++)
        if (times_s[i] <= most_s)
            offer_bounds(&best, self, i, &costs[i], bytes);
    return best;
}

RARE time_bounds interval_bounds(const interval *self, const alpha_beta *costs, int count,
                                 double bytes)
{
    double times_s[MAX_CANDIDATES];
    double cheapest_s = INFINITY;
    for (int i = 0; i < count; i++) {
        times_s[i] = alpha_beta_time_s(&costs[i], bytes);
        cheapest_s = min(cheapest_s, times_s[i]);
    }
    return bounds_among(self, costs, count, times_s, cheapest_s, bytes);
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

/* Whether a size is so far below those timed that the interval is at its widest even if the
 * smallest of them ran at line rate. The bounds at that size then make no difference. */
static inline bool is_far_below(const interval *self, const time_bounds *here)
{
    double widening = max(self->beyond.high.latency / self->within.high.latency,
                          self->beyond.low.latency / self->within.low.latency);
    return here->high_s * widening * widening < self->timed_bytes.least * self->line_s_per_byte;
}

void interval_of_call(const collective *call, const candidate_costs *all, double bytes,
                      model_prediction *prediction)
{
    interval self;
    interval_build(&self, call, all->line_s_per_byte);
    time_bounds here =
        bounds_among(&self, all->costs, all->count, all->times_s, prediction->time_s, bytes);
    if (!is_within(bytes, self.timed_bytes)) {
        time_bounds edge =
            bytes < self.timed_bytes.least && is_far_below(&self, &here)
                ? NO_BOUNDS
                : interval_bounds(&self, all->costs, all->count, interval_edge_bytes(&self, bytes));
        here = interval_widen(&self, bytes, &edge, here);
    }
    interval_predict(&self, bytes, &here, prediction);
}
