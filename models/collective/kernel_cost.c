#include "kernel_cost.h"

#include "routing.h"

#include <string.h>

double scheme_efficiency(const collective *call, scheme_id which, const level *on)
{
    const kernel_description *kernel = kernel_of(call);
    if (on->tier->topology == TOPOLOGY_FAT_TREE)
        return kernel->network_efficiency;
    if (on->tier->topology == TOPOLOGY_MESH && kernel->mesh_efficiency > 0)
        return kernel->mesh_efficiency;
    return which == SCHEME_MULTIMEM ? kernel->multimem_efficiency : kernel->efficiency;
}

/* The time for a flag to reach a peer within the scale-up domain. The library's LL protocol passes
 * flags in the same way, so its step tells how quick this generation of accelerator is at it. */
static inline double flag_step_s(const collective *call)
{
    int scale_up_levels = call->group.level_count - call->group.has_network;
    double link_s = scale_up_levels ? call->group.levels[scale_up_levels - 1].tier->step_s : 0;
    return link_s + library_of(call)->protocols[PROTOCOL_LL].step_s;
}

/* The slowest link's time for each byte of the size, among the levels from `first` to before `end`.
 */
static inline double links_s_per_byte(const collective *call, scheme_id which, const stage *stages,
                                      int first, int end)
{
    double slowest = 0;
    for (int i = first; i < end; i++) {
        const level *on = &call->group.levels[i];
        slowest = max(slowest, max(stages[i].load * scheme_link_s_per_byte(call, which, on),
                                   stages[i].traffic * on->staging_s_per_byte));
    }
    return slowest;
}

static inline int usable_sms(const collective *call)
{
    int cap = call->query->max_channels;
    return cap ? min_int(cap, kernel_of(call)->sms) : kernel_of(call)->sms;
}

/* An SM that waits for its loads moves one window of bytes in each step, by Little's law. */
static inline double sm_s_per_byte(const kernel_description *kernel, double step_s)
{
    return max(s_per_byte_at(kernel->sm_rate_bytes_per_s),
               step_s * s_per_byte_at(kernel->sm_window_bytes));
}

static inline alpha_beta kernel_alpha_beta(const collective *call, double latency_s,
                                           double s_per_byte)
{
    const kernel_description *kernel = kernel_of(call);
    double eager_s = call->query->launch == MODEL_LAUNCH_GRAPH ? 0 : kernel->eager_s;
    return (alpha_beta){kernel->base_s + eager_s, latency_s, s_per_byte,
                        .fill_s = kernel->ramp * kernel->ramp * (kernel->base_s + latency_s)};
}

/* What an all-reduce does at each rank. */
typedef struct rank_work {
    double received; /* bytes, for each byte of the size */
    double peers;    /* that it addresses one by one, over all its phases */
} rank_work;

static inline rank_work all_reduce_work(const group_links *group, scheme_id which)
{
    double peers = group->ranks - 1;
    switch (which) {
    case SCHEME_ONE_SHOT:
        return (rank_work){peers, peers};
    case SCHEME_TWO_SHOT:
        return (rank_work){2 * group->sent_share, 2 * peers};
    case SCHEME_MULTIMEM:
        return (rank_work){1 + group->per_rank, 0};
    case SCHEME_MULTICAST_ONE_SHOT:
        return (rank_work){group->ranks, 0};
    default:
        return (rank_work){2, 0};
    }
}

/* Every scheme spreads its bytes over a rank's peers as the library's `direct` does. */
static inline alpha_beta all_reduce_cost(const collective *call, scheme_id which, schedule *plan)
{
    const kernel_description *kernel = kernel_of(call);
    const group_links *group = &call->group;
    rank_work work = all_reduce_work(group, which);
    schedule_build(call, ALGORITHM_DIRECT, plan);
    for (int i = 0; i < group->level_count; i++)
        scale_stage(&plan->stages[i], work.received / plan->kernel_bytes);
    double step_s = flag_step_s(call);
    double added = which == SCHEME_MULTIMEM ? group->per_rank : work.received; /* by the SMs */
    return kernel_alpha_beta(call,
                             step_s * (kernel->steps[which] + kernel->peer_steps * work.peers),
                             max(links_s_per_byte(call, which, plan->stages, 0, group->level_count),
                                 added * sm_s_per_byte(kernel, step_s) / usable_sms(call)));
}

static inline double network_step_s(const collective *call)
{
    const level *network = &call->group.levels[call->group.level_count - 1];
    return network->tier->step_s + network->farthest_s;
}

/* Where the accelerator cannot post to the NIC, a CPU thread does, with a window of messages in
 * flight for each trip across the network. */
static inline double proxy_s_per_message(const collective *call)
{
    const tier_description *network =
        &call->group.levels[call->group.level_count - 1].tier->described;
    bool needs_proxy =
        network->link.needs_proxy || !network->network.gpudirect || !library_of(call)->drives_nics;
    return needs_proxy ? network_step_s(call) / kernel_of(call)->proxy_window : 0;
}

static inline double routing_latency_s(const collective *call, scheme_id which, double step_s)
{
    const kernel_description *kernel = kernel_of(call);
    const model_query *query = call->query;
    double element_s =
        query->op == MODEL_COMBINE ? kernel->combine_element_s : kernel->dispatch_element_s;
    double network_s = call->group.has_network
                           ? kernel->network_base_s + kernel->network_steps * network_step_s(call)
                           : 0;
    return step_s * (kernel->steps[which] + kernel->expert_steps * query->experts) +
           element_s * query->hidden + network_s;
}

/* The stages of a pipeline share its buffers, so one that is nearly as slow as the slowest stalls
 * it at times. The 4-norm gives that: 19% more where two are equal, and 2% where one takes half. */
static inline double pipelined_s_per_byte(double sms, double scale_up, double network)
{
    double squares[] = {sms * sms, scale_up * scale_up, network * network};
    return sqrt(sqrt(squares[0] * squares[0] + squares[1] * squares[1] + squares[2] * squares[2]));
}

static inline alpha_beta routing_cost(const collective *call, scheme_id which, schedule *plan)
{
    const kernel_description *kernel = kernel_of(call);
    const model_query *query = call->query;
    const group_links *group = &call->group;
    schedule_build(call, which == SCHEME_FAN_OUT ? ALGORITHM_FAN_OUT : ALGORITHM_EXCHANGE, plan);
    double step_s = flag_step_s(call);
    double copies_per_byte = 1 / (double)token_bytes(query->datatype, query->hidden);
    int scale_up_levels = group->level_count - group->has_network;
    double network =
        links_s_per_byte(call, which, plan->stages, scale_up_levels, group->level_count);
    if (group->has_network)
        network += plan->stages[scale_up_levels].traffic * max(query->skew, 1) * copies_per_byte *
                   proxy_s_per_message(call);
    /* A direct dispatch has at most one SM for each expert. SMs copy a rank's own tokens too. */
    bool is_by_expert = which == SCHEME_DIRECT && query->op == MODEL_DISPATCH;
    int sms = is_by_expert ? min_int(usable_sms(call), query->experts) : usable_sms(call);
    double one_sm = plan->kernel_bytes / group->sent_share * sm_s_per_byte(kernel, step_s) +
                    kernel->token_steps * step_s * copies_per_byte / query->top_k;
    return kernel_alpha_beta(
        call, routing_latency_s(call, which, step_s),
        pipelined_s_per_byte(one_sm / sms,
                             links_s_per_byte(call, which, plan->stages, 0, scale_up_levels),
                             network));
}

__attribute__((flatten)) RARE alpha_beta scheme_cost(const collective *call, scheme_id which,
                                                     stage *stages)
{
    schedule plan;
    alpha_beta cost = routes_tokens(call->query->op) ? routing_cost(call, which, &plan)
                                                     : all_reduce_cost(call, which, &plan);
    memcpy(stages, plan.stages, sizeof plan.stages);
    return cost;
}
