#include "candidate.h"

#include "arithmetic.h"

refusal method_refusal(const collective *call, method which)
{
    availability use = call->system->description->library.methods[which].use;
    model_algorithm forced = call->query->algorithm;
    if (forced && forced != method_algorithm(which))
        return REFUSAL_OTHER_FORCED;
    if (use == USE_OFF)
        return REFUSAL_ALGORITHM_OFF;
    return use == USE_ON_REQUEST && !forced ? REFUSAL_ONLY_ON_REQUEST : REFUSAL_NONE;
}

unsigned usable_protocols(const collective *call, method which)
{
    const method_costs *costs = &call->system->methods[which];
    model_protocol forced = call->query->protocol;
    unsigned enabled =
        forced ? costs->forceable_protocols & 1U << (forced - MODEL_PROTOCOL_LL) : costs->protocols;
    return enabled & call->group.protocols;
}

refusal protocol_refusal(const collective *call, method which, protocol_index protocol)
{
    const library_description *library = &call->system->description->library;
    if (usable_protocols(call, which) >> protocol & 1U)
        return REFUSAL_NONE;
    if (!(library->methods[which].protocols >> protocol & 1U))
        return REFUSAL_PROTOCOL_NOT_FOR_ALGORITHM;
    if (library->protocols[protocol].use == USE_OFF)
        return REFUSAL_PROTOCOL_OFF;
    if (!(call->group.protocols >> protocol & 1U))
        return REFUSAL_PROTOCOL_NOT_FOR_LINK;
    return call->query->protocol ? REFUSAL_OTHER_FORCED : REFUSAL_ONLY_ON_REQUEST;
}

/* With fewer channels than the library would use, each protocol's ceiling falls in proportion. */
static void cap_channels(const collective *call, double *kernel_s_per_byte)
{
    const library_description *library = &call->system->description->library;
    int channels = call->query->max_channels;
    if (channels >= library->channels)
        return;
    for (int lane = 0; lane < LANES; lane++)
        kernel_s_per_byte[lane] = larger(kernel_s_per_byte[lane] * library->channels / channels,
                                         1 / (channels * library->channel_rate_bytes_per_s));
}

/* The slowest of the kernel and the levels sets the pace, unless the levels take turns. The local
 * copy holds up the kernel and the links that it drives, but not a NIC. */
static inline void cost_schedule(const collective *call, method which, const schedule *plan,
                                 method_curves *curves)
{
    const fabric *system = call->system;
    const method_costs *costs = &system->methods[which];
    const view *group = &call->group;
    double copy_s_per_byte = plan->copy_bytes * system->copy_s_per_byte;
    double latency_s[LANES];
    double slowest[LANES];
    double in_turn[LANES] = {0};
    for (int lane = 0; lane < LANES; lane++) {
        latency_s[lane] = costs->base_s[lane] + plan->extra_s;
        slowest[lane] = costs->kernel_s_per_byte[lane];
    }
    if (call->query->max_channels)
        cap_channels(call, slowest);
    for (int lane = 0; lane < LANES; lane++)
        slowest[lane] = slowest[lane] * plan->kernel_bytes + copy_s_per_byte;

    for (int i = 0; i < group->level_count; i++) {
        const fabric_tier *tier = group->levels[i].tier;
        const tier_costs *on_tier = &tier->costs[which];
        double wait_s_per_byte = tier->topology == TOPOLOGY_FAT_TREE ? 0 : copy_s_per_byte;
        for (int lane = 0; lane < LANES; lane++) {
            double s_per_byte = plan->stages[i].load * on_tier->link_s_per_byte[lane];
            latency_s[lane] += plan->stages[i].steps * on_tier->step_s[lane];
            slowest[lane] = larger(slowest[lane], s_per_byte + wait_s_per_byte);
            in_turn[lane] += s_per_byte;
        }
    }
    for (int lane = 0; lane < LANES; lane++) {
        curves->latency_s[lane] = latency_s[lane];
        curves->s_per_byte[lane] = larger(slowest[lane], plan->phased ? in_turn[lane] : 0);
    }
    curves->launch_s = launch_s(call);
    curves->ramp = group->levels[group->level_count - 1].tier->costs[which].ramp;
    curves->overlap = costs->overlap;
}

static inline curve curve_of(const method_curves *curves, int protocol)
{
    return (curve){curves->launch_s, curves->latency_s[protocol], curves->s_per_byte[protocol],
                   curves->ramp[protocol], curves->overlap[protocol]};
}

refusal candidate_build(const collective *call, method which, protocol_index protocol,
                        candidate *built)
{
    refusal refused = schedule_build(call->system, &call->group, call->query, which, &built->plan);
    if (refused)
        return refused;
    method_curves curves;
    cost_schedule(call, which, &built->plan, &curves);
    built->method = which;
    built->protocol = protocol;
    built->cost = curve_of(&curves, protocol);
    return REFUSAL_NONE;
}

/* The cause that best explains why nothing could run. */
static refusal why_no_candidate(const collective *call)
{
    const model_query *query = call->query;
    refusal cause = query->algorithm ? REFUSAL_NOT_FOR_OP : REFUSAL_NO_CANDIDATE;
    for (unsigned left = methods_for_op(query->op); left; left &= left - 1) {
        method which = (method)__builtin_ctz(left);
        refusal refused = method_refusal(call, which);
        schedule plan;
        if (!refused)
            refused = schedule_build(call->system, &call->group, query, which, &plan);
        if (!refused && query->protocol)
            return protocol_refusal(call, which, query->protocol - MODEL_PROTOCOL_LL);
        if (query->algorithm == method_algorithm(which))
            cause = refused ? refused : REFUSAL_NO_CANDIDATE;
    }
    return cause;
}

refusal cheapest_candidate(const collective *call, double bytes, candidate *cheapest)
{
    double best_s = INFINITY;
    for (unsigned left = methods_for_op(call->query->op); left; left &= left - 1) {
        method which = (method)__builtin_ctz(left);
        schedule plan;
        if (method_refusal(call, which) ||
            schedule_build(call->system, &call->group, call->query, which, &plan))
            continue;
        method_curves curves;
        cost_schedule(call, which, &plan, &curves);
        for (unsigned usable = usable_protocols(call, which); usable; usable &= usable - 1) {
            protocol_index protocol = (protocol_index)__builtin_ctz(usable);
            curve cost = curve_of(&curves, protocol);
            double time_s = curve_time_s(&cost, bytes);
            if (time_s < best_s) {
                best_s = time_s;
                *cheapest = (candidate){which, protocol, plan, cost};
            }
        }
    }
    return best_s < INFINITY ? REFUSAL_NONE : why_no_candidate(call);
}
