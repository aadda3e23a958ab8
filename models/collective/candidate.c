#include "candidate.h"

#include "models/arithmetic.h"

#include <string.h>

/* A method's curves, by lane. */
typedef struct method_curves {
    double latency_s[LANES];
    double s_per_byte[LANES];
    double fill_s[LANES];
} method_curves;

static refusal method_refusal(const collective *call, method which)
{
    model_algorithm forced = call->query->algorithm;
    if (forced && forced != method_algorithm(which))
        return REFUSAL_OTHER_FORCED;
    if (call->system->description->library.methods[which].use == USE_OFF)
        return REFUSAL_ALGORITHM_OFF;
    bool is_automatic = call->system->automatic_methods[call->query->op] >> which & 1U;
    return forced || is_automatic ? REFUSAL_NONE : REFUSAL_ONLY_ON_REQUEST;
}

static inline unsigned methods_to_try(const collective *call)
{
    if (!call->query->algorithm)
        return call->system->automatic_methods[call->query->op];
    unsigned methods = 0;
    for (unsigned left = methods_for_op(call->query->op); left; left &= left - 1)
        methods |= method_refusal(call, (method)lowest_bit(left)) ? 0 : left & -left;
    return methods;
}

static inline unsigned usable_lanes(const collective *call, method which)
{
    const method_costs *costs = &call->system->methods[which];
    model_protocol forced = call->query->protocol;
    unsigned enabled = forced
                           ? costs->forceable_lanes & lanes_of(1U << (forced - MODEL_PROTOCOL_LL))
                           : costs->lanes;
    return enabled & call->group.lanes;
}

static refusal lane_refusal(const collective *call, method which, int lane)
{
    const library_description *library = &call->system->description->library;
    if (usable_lanes(call, which) >> lane & 1U)
        return REFUSAL_NONE;
    if (!(library->methods[which].protocols >> lane_protocol(lane) & 1U))
        return REFUSAL_PROTOCOL_NOT_FOR_ALGORITHM;
    if (!(call->system->methods[which].forceable_lanes >> lane & 1U))
        return REFUSAL_PROTOCOL_OFF;
    if (!(call->group.lanes >> lane & 1U))
        return REFUSAL_PROTOCOL_NOT_FOR_LINK;
    return call->query->protocol ? REFUSAL_OTHER_FORCED : REFUSAL_ONLY_ON_REQUEST;
}

/* How fast a rank's kernel can go. With fewer channels than the library would use, each
 * protocol's ceiling falls in proportion. */
static inline void cost_kernel(const collective *call, method which, const schedule *plan,
                               double *s_per_byte)
{
    const library_description *library = &call->system->description->library;
    const double *ceiling_s_per_byte = call->system->methods[which].kernel_s_per_byte;
    int channels = call->query->max_channels;
    double scale = 1;
    double floor_s_per_byte = plan->kernel_s_per_byte;
    if (channels && channels < library->channels) {
        scale = (double)library->channels / channels;
        floor_s_per_byte =
            max(floor_s_per_byte, 1 / (channels * library->channel_rate_bytes_per_s));
    }
    for (int lane = 0; lane < LANES; lane++)
        s_per_byte[lane] = max(ceiling_s_per_byte[lane] * scale, floor_s_per_byte) *
                           (plan->kernel_bytes * plan->copy_scale);
}

/* The slowest of the kernel and the levels sets the pace, unless the levels take turns. The local
 * copy holds up the kernel and the links that it drives, but not a NIC. */
static inline void cost_schedule(const collective *call, method which, const schedule *plan,
                                 method_curves *curves)
{
    const view *group = &call->group;
    const tier_costs *outermost = &group->levels[group->level_count - 1].tier->costs[which];
    double steps_s[LANES];
    double slowest[LANES];
    double in_turn[LANES] = {0};
    cost_kernel(call, which, plan, slowest);
    for (int lane = 0; lane < LANES; lane++)
        steps_s[lane] = plan->extra_s + plan->local_steps * outermost->posting_s[lane];
    for (int i = 0; i < group->level_count; i++) {
        const fabric_tier *tier = group->levels[i].tier;
        const tier_costs *costs = &tier->costs[which];
        double load =
            plan->stages[i].load * (tier->topology == TOPOLOGY_FAT_TREE ? 1 : plan->copy_scale);
        for (int lane = 0; lane < LANES; lane++) {
            steps_s[lane] += plan->stages[i].steps * costs->step_s[lane];
            slowest[lane] = max(slowest[lane], load * costs->link_s_per_byte[lane]);
            in_turn[lane] += load * costs->link_s_per_byte[lane];
        }
    }
    for (int lane = 0; lane < LANES; lane++) {
        curves->latency_s[lane] = outermost->base_s[lane] + steps_s[lane];
        curves->s_per_byte[lane] = plan->phased ? max(slowest[lane], in_turn[lane]) : slowest[lane];
        curves->fill_s[lane] = outermost->ramp_squared[lane] *
                               (outermost->base_s[lane] + steps_s[lane] * plan->pipelined_share);
    }
}

static inline curve curve_of(const collective *call, method which, const method_curves *curves,
                             int lane)
{
    return (curve){launch_s(call), curves->latency_s[lane], curves->s_per_byte[lane],
                   curves->fill_s[lane], call->system->methods[which].overlap[lane]};
}

static inline void set_candidate(const collective *call, method which, int lane,
                                 const schedule *plan, const method_curves *curves,
                                 candidate *built)
{
    built->method = which;
    built->lane = lane;
    built->cost = curve_of(call, which, curves, lane);
    memcpy(built->stages, plan->stages, sizeof built->stages);
}

refusal candidate_build(const collective *call, method which, int lane, candidate *built)
{
    built->method = which;
    built->lane = lane;
    /* What the hardware rules out is a better reason than what the settings do. */
    schedule plan;
    refusal refused = schedule_build(call->system, &call->group, call->query, which, &plan);
    if (!refused)
        refused = method_refusal(call, which);
    if (!refused)
        refused = lane_refusal(call, which, lane);
    if (refused)
        return refused;
    method_curves curves;
    cost_schedule(call, which, &plan, &curves);
    set_candidate(call, which, lane, &plan, &curves, built);
    return REFUSAL_NONE;
}

/* The cause that best explains why nothing could run. */
RARE static refusal why_no_candidate(const collective *call)
{
    const model_query *query = call->query;
    refusal cause = query->algorithm ? REFUSAL_NOT_FOR_OP : REFUSAL_NO_CANDIDATE;
    for (unsigned left = methods_for_op(query->op); left; left &= left - 1) {
        method which = (method)lowest_bit(left);
        refusal refused = method_refusal(call, which);
        schedule plan;
        if (!refused)
            refused = schedule_build(call->system, &call->group, query, which, &plan);
        if (!refused && query->protocol)
            return lane_refusal(call, which, (int)query->protocol - MODEL_PROTOCOL_LL);
        if (query->algorithm == method_algorithm(which) && cause == REFUSAL_NOT_FOR_OP)
            cause = refused ? refused : REFUSAL_NO_CANDIDATE;
    }
    return cause;
}

/* Returns the cheaper of `best_s` and this method's best time. */
static inline double try_method(const collective *call, method which, double bytes, double best_s,
                                candidate *cheapest)
{
    schedule plan;
    if (schedule_build(call->system, &call->group, call->query, which, &plan))
        return best_s;
    method_curves curves;
    cost_schedule(call, which, &plan, &curves);
    int best_lane = -1;
    for (unsigned usable = usable_lanes(call, which); usable; usable &= usable - 1) {
        curve cost = curve_of(call, which, &curves, lowest_bit(usable));
        double time_s = curve_time_s(&cost, bytes);
        best_lane = time_s < best_s ? lowest_bit(usable) : best_lane;
        best_s = min(time_s, best_s);
    }
    if (best_lane >= 0)
        set_candidate(call, which, best_lane, &plan, &curves, cheapest);
    return best_s;
}

refusal cheapest_candidate(const collective *call, double bytes, candidate *cheapest)
{
    double best_s = INFINITY;
    unsigned methods = methods_to_try(call);
#pragma GCC unroll 16 /* so that each method's code is specialised */
    for (method which = 0; which < METHOD_COUNT; which++)
        if (methods >> which & 1U)
            best_s = try_method(call, which, bytes, best_s, cheapest);
    return best_s < INFINITY ? REFUSAL_NONE : why_no_candidate(call);
}
