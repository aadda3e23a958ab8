#include "candidate.h"

static inline unsigned usable_variants(const collective *call, algorithm_id which)
{
    const algorithm_costs *costs = &call->system->algorithms[which];
    return costs->variants[call->group.has_network][call->query->protocol] & call->variants;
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
    bool is_usual = has_bit(call->system->usual_algorithms[call->query->op], which);
    return forced || is_usual ? REFUSAL_NONE : REFUSAL_ONLY_ON_REQUEST;
}

RARE static unsigned forced_algorithms(const collective *call)
{
    unsigned allowed = 0;
    for (int which = 0; which < ALGORITHM_COUNT; which++)
        if (algorithm_does(which, call->query->op) && !algorithm_refusal(call, which))
            allowed |= 1U << which;
    return allowed;
}

/* A bit for each algorithm that the query and the library's settings allow. */
static inline unsigned algorithms_to_try(const collective *call)
{
    if (kernel_routes_tokens(call->query->kernel))
        return 0;
    if (!call->query->algorithm)
        return call->system->usual_algorithms[call->query->op] &
               ~((unsigned)avoids_ring(call) << ALGORITHM_RING);
    return forced_algorithms(call);
}

static refusal variant_refusal(const collective *call, algorithm_id which, int variant)
{
    if (usable_variants(call, which) >> variant & 1U)
        return REFUSAL_NONE;
    if (!(library_of(call)->algorithms[which].protocols >> variant_protocol(variant) & 1U))
        return REFUSAL_PROTOCOL_NOT_FOR_ALGORITHM;
    if (!has_bit(call->system->algorithms[which].variants[0][variant_public_protocol(variant)],
                 variant))
        return REFUSAL_PROTOCOL_OFF;
    if (!has_bit(call->variants, variant))
        return REFUSAL_PROTOCOL_NOT_FOR_LINK;
    return call->query->protocol ? REFUSAL_OTHER_FORCED : REFUSAL_ONLY_ON_REQUEST;
}

/* With fewer channels than the library would use, each protocol's highest rate falls in proportion,
 * and the channels' own rate limits a rank's kernel. */
typedef struct channel_limit {
    double scale;
    double s_per_byte;
} channel_limit;

static inline channel_limit channel_limit_of(const collective *call)
{
    const library_description *library = library_of(call);
    int channels = call->query->max_channels;
    if (!channels || channels >= library->channels)
        return (channel_limit){1, 0};
    return (channel_limit){(double)library->channels / channels,
                           1 / (channels * library->channel_rate_bytes_per_s)};
}

/* The slowest of the kernel and the levels sets the rate, unless the levels take turns. A rank's
 * copy of its own shard holds up the kernel and the links that it drives, but not a NIC. */
static inline void cost_schedule(const collective *call, int level_count, channel_limit limit,
                                 algorithm_id which, const schedule *plan, cost_row *restrict row)
{
    const algorithm_costs *own = &call->system->algorithms[which];
    const link_costs *outermost = &level_costs(call, level_count - 1)->algorithms[which];
    const double *launch_s =
        call->system->launch_s[call->query->launch][usable_variants(call, which)];
    double channels_s_per_byte = max(plan->kernel_s_per_byte, limit.s_per_byte);
    double outer_copy_scale = call->group.has_network ? 1 : plan->copy_scale;
    double turns = plan->phased;
#pragma GCC ivdep
    FOR_EACH_LANE (v) {
        double steps_s = plan->extra_s + plan->local_steps * outermost->posting_s[v];
        double slowest = max(own->kernel_s_per_byte[v] * limit.scale, channels_s_per_byte) *
                         (plan->kernel_bytes * plan->copy_scale);
        double in_turn = 0;
#pragma GCC unroll 4
        for (int i = 0; i < level_count; i++) {
            const link_costs *costs = &level_costs(call, i)->algorithms[which];
            const stage *work = &plan->stages[i];
            double load = work->load * (i < level_count - 1 ? plan->copy_scale : outer_copy_scale);
            double link_s_per_byte = load * costs->link_s_per_byte[v];
            steps_s += work->steps * costs->step_s[v];
            slowest = max(slowest, link_s_per_byte);
            slowest = max(slowest, work->traffic * call->group.levels[i].staging_s_per_byte);
            in_turn += link_s_per_byte;
        }
        double base_s = outermost->base_s[v];
        set_lane(
            row, v,
            (alpha_beta){launch_s[v], base_s + steps_s, max(turns * in_turn, slowest),
                         outermost->ramp_squared[v] * (base_s + steps_s * plan->pipelined_share),
                         own->overlap[v]});
    }
}

/* What the hardware rules out is a better reason than what the settings do. */
refusal candidate_refusal(const collective *call, algorithm_id which, int variant)
{
    schedule plan;
    refusal refused = schedule_build(call, which, &plan);
    if (!refused)
        refused = algorithm_refusal(call, which);
    return refused ? refused : variant_refusal(call, which, variant);
}

/* Why a scheme that is forced, or that is a kernel's only one, cannot run. */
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

/* The time of the busiest link at its line rate, for each byte of the size. */
static inline double line_s_per_byte(const collective *call, int level_count, const stage *stages)
{
    double most = 0;
    for (int i = 0; i < level_count; i++)
        most = max(most, stages[i].load * call->group.levels[i].tier->line_s_per_byte);
    return most;
}

static inline void cost_algorithms(const collective *call, int level_count, candidate_costs *all)
{
    channel_limit limit = channel_limit_of(call);
    uint64_t runnable = all->runnable;
    double least_line = all->line_s_per_byte;
    for (unsigned left = all->used_rows & LIBRARY_ROWS; left; left &= left - 1) {
        algorithm_id which = lowest_bit(left);
        runnable |= (uint64_t)usable_variants(call, which) << which * LANES;
        cost_schedule(call, level_count, limit, which, &all->plans[which], &all->rows[which]);
        double line = line_s_per_byte(call, level_count, all->plans[which].stages);
        FOR_EACH_LANE (variant)
            all->lines_s_per_byte[which * LANES + variant] = line;
        least_line = min(least_line, line);
    }
    all->runnable = runnable;
    all->line_s_per_byte = least_line;
}

static inline void add_algorithms(const collective *call, candidate_costs *all)
{
    unsigned tried = algorithms_to_try(call);
    unsigned built = 0;
#pragma GCC unroll 32 /* so that the compiler specialises the code for each algorithm */
    for (int which = 0; which < ALGORITHM_COUNT; which++)
        if (has_bit(tried, which) && usable_variants(call, which) &&
            !schedule_build(call, which, &all->plans[which]))
            built |= 1U << which;
    all->used_rows |= built;
    /* A row is vectorised only where the count of levels is a constant. */
    switch (call->group.level_count) {
    case 1:
        cost_algorithms(call, 1, all);
        break;
    case 2:
        cost_algorithms(call, 2, all);
        break;
    case 3:
        cost_algorithms(call, 3, all);
        break;
    case 4:
        cost_algorithms(call, 4, all);
        break;
    default:
        cost_algorithms(call, call->group.level_count, all);
    }
}

static inline void add_schemes(const collective *call, candidate_costs *all)
{
    kernel_traffic traffic;
    kernel_traffic_build(call, &all->plans[ALGORITHM_COUNT], &traffic);
    double line = line_s_per_byte(call, call->group.level_count, traffic.plan->stages);
#pragma GCC unroll 8 /* so that the compiler specialises the code for each scheme */
    for (int which = 0; which < SCHEME_COUNT; which++) {
        if (!has_bit(call->schemes, which))
            continue;
        int row = ALGORITHM_COUNT + which / LANES;
        if (!has_bit(all->used_rows, row))
            clear_row(&all->rows[row]);
        set_lane(&all->rows[row], which % LANES, scheme_cost(call, which, &traffic));
        all->used_rows |= 1U << row;
        all->lines_s_per_byte[FIRST_SCHEME_INDEX + which] = scheme_scale(call, which) * line;
        all->line_s_per_byte = min(all->line_s_per_byte, scheme_scale(call, which) * line);
    }
    all->runnable |= (uint64_t)call->schemes << FIRST_SCHEME_INDEX;
}

RARE static void add_free_candidate(candidate_costs *all)
{
    clear_row(&all->rows[ALGORITHM_SEND]);
    int index = ALGORITHM_SEND * LANES + PROTOCOL_SIMPLE;
    all->rows[ALGORITHM_SEND].launch_s[PROTOCOL_SIMPLE] = 0;
    all->used_rows = 1U << ALGORITHM_SEND;
    all->runnable = UINT64_C(1) << index;
    all->line_s_per_byte = all->lines_s_per_byte[index] = 0;
}

refusal cost_candidates(const collective *call, candidate_costs *all)
{
    if (call->group.level_count <= 0) {
        add_free_candidate(all);
        return REFUSAL_NONE;
    }
    all->runnable = all->used_rows = 0;
    all->line_s_per_byte = INFINITY;
    if (call->schemes)
        add_schemes(call, all);
    add_algorithms(call, all);
    return all->used_rows ? REFUSAL_NONE : why_no_candidate(call);
}

void name_candidate(const collective *call, int index, candidate *named)
{
    named->kernel = index < FIRST_SCHEME_INDEX ? MODEL_KERNEL_LIBRARY : call->query->kernel;
    named->scheme = max_int(index - FIRST_SCHEME_INDEX, 0);
    named->algorithm = (unsigned)index / LANES;
    named->variant = (int)((unsigned)index % LANES);
}

void candidate_at(const collective *call, const candidate_costs *all, int index, candidate *found)
{
    name_candidate(call, index, found);
    found->cost = lane_cost(&all->rows[found->algorithm], found->variant);
    for (int i = 0; i < call->group.level_count; i++) {
        found->stages[i] = all->plans[min_int(found->algorithm, ALGORITHM_COUNT)].stages[i];
        if (found->kernel)
            scale_stage(&found->stages[i], scheme_scale(call, found->scheme));
    }
}
