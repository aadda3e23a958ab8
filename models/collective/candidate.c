#include "candidate.h"

#include <string.h>

/* The terms of an algorithm's alpha_beta, as arrays so that all variants are costed at once. */
typedef struct variant_costs {
    double latency_s[VARIANT_COUNT];
    double s_per_byte[VARIANT_COUNT];
    double fill_s[VARIANT_COUNT];
} variant_costs;

static inline double launch_s(const collective *call)
{
    const library_description *library = library_of(call);
    return call->query->launch == MODEL_LAUNCH_GRAPH ? library->graph_launch_s : library->launch_s;
}

static inline unsigned usable_variants(const collective *call, algorithm_id which)
{
    const algorithm_costs *costs = &call->system->algorithms[which];
    model_protocol forced = call->query->protocol;
    unsigned usual = call->group.has_network ? costs->network_variants : costs->usual_variants;
    unsigned enabled =
        forced ? costs->forceable_variants & variants_of(1U << PROTOCOL_INDEX(forced)) : usual;
    return enabled & call->variants;
}

RARE static bool has_alternative_to_ring(const collective *call)
{
    unsigned others = call->system->usual_algorithms[call->query->op] & ~(1U << ALGORITHM_RING);
    for (; others; others &= others - 1) {
        algorithm_id other = lowest_bit(others);
        schedule plan;
        if (usable_variants(call, other) && !schedule_build(call, other, &plan))
            return true;
    }
    return false;
}

/* A long ring rounds an FP8 sum at every hop, so any other algorithm that can run is preferred. */
static inline bool avoids_ring(const collective *call)
{
    return call->query->datatype == MODEL_DATATYPE_FP8 && operations[call->query->op].reduces &&
           call->group.ranks > library_of(call)->fp8_ring_ranks && has_alternative_to_ring(call);
}

/* Whether the query and the library's settings let the algorithm be used. */
static refusal algorithm_refusal(const collective *call, algorithm_id which)
{
    model_algorithm forced = call->query->algorithm;
    if (forced && forced != algorithms[which].public_name)
        return REFUSAL_OTHER_FORCED;
    if (library_of(call)->algorithms[which].use == USE_OFF)
        return REFUSAL_ALGORITHM_OFF;
    if (!forced && which == ALGORITHM_RING && avoids_ring(call))
        return REFUSAL_RING_FOR_FP8;
    bool is_usual = call->system->usual_algorithms[call->query->op] >> which & 1U;
    return forced || is_usual ? REFUSAL_NONE : REFUSAL_ONLY_ON_REQUEST;
}

unsigned algorithms_to_try(const collective *call)
{
    if (kernel_routes_tokens(call->query->kernel))
        return 0;
    if (!call->query->algorithm)
        return call->system->usual_algorithms[call->query->op] &
               ~((unsigned)avoids_ring(call) << ALGORITHM_RING);
    unsigned tried = 0;
    for (int which = 0; which < ALGORITHM_COUNT; which++)
        if (algorithm_does(which, call->query->op) && !algorithm_refusal(call, which))
            tried |= 1U << which;
    return tried;
}

static refusal variant_refusal(const collective *call, algorithm_id which, int variant)
{
    if (usable_variants(call, which) >> variant & 1U)
        return REFUSAL_NONE;
    if (!(library_of(call)->algorithms[which].protocols >> variant_protocol(variant) & 1U))
        return REFUSAL_PROTOCOL_NOT_FOR_ALGORITHM;
    if (!(call->system->algorithms[which].forceable_variants >> variant & 1U))
        return REFUSAL_PROTOCOL_OFF;
    if (!(call->variants >> variant & 1U))
        return REFUSAL_PROTOCOL_NOT_FOR_LINK;
    return call->query->protocol ? REFUSAL_OTHER_FORCED : REFUSAL_ONLY_ON_REQUEST;
}

/* How fast a rank's kernel can go. With fewer channels than the library would use, each
 * protocol's highest rate falls in proportion. */
static inline void cost_kernel(const collective *call, algorithm_id which, const schedule *plan,
                               double *s_per_byte)
{
    const library_description *library = library_of(call);
    const double *protocol_s_per_byte = call->system->algorithms[which].kernel_s_per_byte;
    int channels = call->query->max_channels;
    double scale = 1;
    double channels_s_per_byte = plan->kernel_s_per_byte;
    if (channels && channels < library->channels) {
        scale = (double)library->channels / channels;
        channels_s_per_byte =
            max(channels_s_per_byte, 1 / (channels * library->channel_rate_bytes_per_s));
    }
    for (int variant = 0; variant < VARIANT_COUNT; variant++)
        s_per_byte[variant] = max(protocol_s_per_byte[variant] * scale, channels_s_per_byte) *
                              (plan->kernel_bytes * plan->copy_scale);
}

/* The slowest of the kernel and the levels sets the rate, unless the levels take turns. A rank's
 * copy of its own shard holds up the kernel and the links that it drives, but not a NIC. */
static inline void cost_schedule(const collective *call, algorithm_id which, const schedule *plan,
                                 variant_costs *terms)
{
    const group_links *group = &call->group;
    const link_costs *outermost = &level_costs(call, group->level_count - 1)->algorithms[which];
    double steps_s[VARIANT_COUNT];
    double slowest[VARIANT_COUNT];
    double in_turn[VARIANT_COUNT] = {0};
    cost_kernel(call, which, plan, slowest);
    for (int v = 0; v < VARIANT_COUNT; v++)
        steps_s[v] = plan->extra_s + plan->local_steps * outermost->posting_s[v];
    for (int i = 0; i < group->level_count; i++) {
        const link_costs *costs = &level_costs(call, i)->algorithms[which];
        bool is_network = group->levels[i].tier->topology == TOPOLOGY_FAT_TREE;
        double load = plan->stages[i].load * (is_network ? 1 : plan->copy_scale);
        double staging_s_per_byte = plan->stages[i].traffic * group->levels[i].staging_s_per_byte;
        for (int v = 0; v < VARIANT_COUNT; v++) {
            steps_s[v] += plan->stages[i].steps * costs->step_s[v];
            slowest[v] = max(slowest[v], max(load * costs->link_s_per_byte[v], staging_s_per_byte));
            in_turn[v] += load * costs->link_s_per_byte[v];
        }
    }
    for (int v = 0; v < VARIANT_COUNT; v++) {
        terms->latency_s[v] = outermost->base_s[v] + steps_s[v];
        terms->s_per_byte[v] = plan->phased ? max(slowest[v], in_turn[v]) : slowest[v];
        terms->fill_s[v] = outermost->ramp_squared[v] *
                           (outermost->base_s[v] + steps_s[v] * plan->pipelined_share);
    }
}

static inline alpha_beta cost_of(const collective *call, algorithm_id which,
                                 const variant_costs *terms, int variant)
{
    return (alpha_beta){launch_s(call), terms->latency_s[variant], terms->s_per_byte[variant],
                        terms->fill_s[variant], call->system->algorithms[which].overlap[variant]};
}

static inline void set_candidate(const collective *call, algorithm_id which, int variant,
                                 const schedule *plan, const variant_costs *terms, candidate *built)
{
    built->kernel = MODEL_KERNEL_LIBRARY;
    built->algorithm = which;
    built->variant = variant;
    built->cost = cost_of(call, which, terms, variant);
    memcpy(built->stages, plan->stages, sizeof built->stages);
}

refusal candidate_build(const collective *call, algorithm_id which, int variant, candidate *built)
{
    built->kernel = MODEL_KERNEL_LIBRARY;
    built->algorithm = which;
    built->variant = variant;
    if (!algorithm_does(which, call->query->op))
        return REFUSAL_NOT_FOR_OP;
    /* What the hardware rules out is a better reason than what the settings do. */
    schedule plan;
    refusal refused = schedule_build(call, which, &plan);
    if (!refused)
        refused = algorithm_refusal(call, which);
    if (!refused)
        refused = variant_refusal(call, which, variant);
    if (refused)
        return refused;
    variant_costs terms;
    cost_schedule(call, which, &plan, &terms);
    set_candidate(call, which, variant, &plan, &terms, built);
    return REFUSAL_NONE;
}

static inline void set_scheme(const collective *call, scheme_id which,
                              const kernel_traffic *traffic, candidate *built)
{
    built->kernel = call->query->kernel;
    built->scheme = which;
    for (int i = 0; i < call->group.level_count; i++) {
        built->stages[i] = traffic->plan.stages[i];
        scale_stage(&built->stages[i], scheme_scale(call, which));
    }
}

refusal candidate_of_scheme(const collective *call, scheme_id which, candidate *built)
{
    built->kernel = call->query->kernel;
    built->scheme = which;
    if (!(call->schemes >> which & 1U))
        return scheme_refusal(call, which);
    kernel_traffic traffic;
    kernel_traffic_build(call, &traffic);
    set_scheme(call, which, &traffic, built);
    built->cost = scheme_cost(call, which, &traffic);
    return REFUSAL_NONE;
}

/* Why a scheme that is forced, or that is a kernel's only one, cannot run; none if there is none.
 */
static refusal why_no_scheme(const collective *call)
{
    const model_query *query = call->query;
    bool has_one_scheme = kernel_routes_tokens(query->kernel);
    for (int which = kernels[query->kernel].first_scheme;
         which <= kernels[query->kernel].last_scheme; which++)
        if (!query->algorithm ? has_one_scheme : query->algorithm == scheme_names[which])
            return scheme_refusal(call, which);
    return has_one_scheme || query->algorithm >= MODEL_ALGORITHM_ONE_SHOT ? REFUSAL_OTHER_KERNEL
                                                                          : REFUSAL_NONE;
}

/* The cause that best explains why nothing could run. */
RARE static refusal why_no_candidate(const collective *call)
{
    const model_query *query = call->query;
    if (why_no_scheme(call))
        return why_no_scheme(call);
    refusal cause = query->algorithm ? REFUSAL_NOT_FOR_OP : REFUSAL_NO_CANDIDATE;
    for (int which = 0; which < ALGORITHM_COUNT; which++) {
        if (!algorithm_does(which, query->op))
            continue;
        refusal refused = algorithm_refusal(call, which);
        schedule plan;
        if (!refused)
            refused = schedule_build(call, which, &plan);
        if (!refused && query->protocol)
            return variant_refusal(call, which, PROTOCOL_INDEX(query->protocol));
        if (query->algorithm == algorithms[which].public_name && cause == REFUSAL_NOT_FOR_OP)
            cause = refused ? refused : REFUSAL_NO_CANDIDATE;
    }
    return cause;
}

/* Replaces `cheapest` if a variant of this algorithm beats `best_s`. Returns the lower time. */
static inline double try_algorithm(const collective *call, algorithm_id which, double bytes,
                                   double best_s, candidate *cheapest, candidate_costs *all)
{
    schedule plan;
    if (schedule_build(call, which, &plan))
        return best_s;
    variant_costs terms;
    cost_schedule(call, which, &plan, &terms);
    cheapest_cost best = {-1, best_s};
    unsigned usable = usable_variants(call, which);
    if (usable)
        all->line_s_per_byte = min(all->line_s_per_byte, line_s_per_byte(call, plan.stages));
    for (; usable; usable &= usable - 1) {
        alpha_beta cost = cost_of(call, which, &terms, lowest_bit(usable));
        offer_cost(&best, lowest_bit(usable), &cost, bytes);
        all->times_s[all->count] = alpha_beta_time_s(&cost, bytes);
        all->costs[all->count++] = cost;
    }
    if (best.index >= 0)
        set_candidate(call, which, best.index, &plan, &terms, cheapest);
    return best.time_s;
}

/* The same for the schemes of the query's kernel. */
__attribute__((flatten)) RARE static double try_schemes(const collective *call, double bytes,
                                                        double best_s, candidate *cheapest,
                                                        candidate_costs *all)
{
    kernel_traffic traffic;
    kernel_traffic_build(call, &traffic);
    cheapest_cost best = {-1, best_s};
    double least_scale = INFINITY;
#pragma GCC unroll 8 /* so that the compiler specialises the code for each scheme */
    for (int which = 0; which < SCHEME_COUNT; which++) {
        if (!(call->schemes >> which & 1U))
            continue;
        alpha_beta cost = scheme_cost(call, which, &traffic);
        offer_cost(&best, which, &cost, bytes);
        if (best.index == which)
            cheapest->cost = cost;
        least_scale = min(least_scale, scheme_scale(call, which));
        all->times_s[all->count] = alpha_beta_time_s(&cost, bytes);
        all->costs[all->count++] = cost;
    }
    all->line_s_per_byte =
        min(all->line_s_per_byte, least_scale * line_s_per_byte(call, traffic.plan.stages));
    if (best.index >= 0)
        set_scheme(call, best.index, &traffic, cheapest);
    return best.time_s;
}

refusal cheapest_candidate(const collective *call, double bytes, candidate *cheapest,
                           candidate_costs *all)
{
    if (!call->group.level_count) {
        *cheapest = (candidate){.algorithm = ALGORITHM_SEND, .variant = PROTOCOL_SIMPLE};
        *all = (candidate_costs){.count = 1, .library_count = 1};
        return REFUSAL_NONE;
    }
    double best_s = INFINITY;
    cheapest->variant = 0;
    cheapest->kernel = MODEL_KERNEL_LIBRARY;
    all->count = 0;
    all->line_s_per_byte = INFINITY;
    unsigned tried = algorithms_to_try(call);
#pragma GCC unroll 32 /* so that the compiler specialises the code for each algorithm */
    for (int which = 0; which < ALGORITHM_COUNT; which++)
        if (tried >> which & 1U)
            best_s = try_algorithm(call, which, bytes, best_s, cheapest, all);
    all->library_count = all->count;
    if (call->schemes)
        best_s = try_schemes(call, bytes, best_s, cheapest, all);
    return best_s < INFINITY ? REFUSAL_NONE : why_no_candidate(call);
}
