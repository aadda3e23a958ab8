#include "kernel_cost.h"

#include "routing.h"

/* The time for a flag to reach a peer within the scale-up domain. The library's LL protocol passes
 * flags in the same way, so its step tells how quick this generation of accelerator is at it. */
static inline double flag_step_s(const collective *call)
{
    int scale_up_levels = call->group.level_count - call->group.has_network;
    double link_s = scale_up_levels ? call->group.levels[scale_up_levels - 1].tier->step_s : 0;
    return link_s + library_of(call)->protocols[PROTOCOL_LL].step_s;
}

/* The slowest link's time for each byte of the size, on levels from `first` to before `end`. */
static inline double links_s_per_byte(const collective *call, scheme_id which, const stage *stages,
                                      int first, int end)
{
    double slowest = 0;
    for (int i = first; i < end; i++) {
        const level *on = &call->group.levels[i];
        slowest = max(slowest, max(stages[i].load * scheme_link_s_per_byte(call, which, i),
                                   stages[i].traffic * on->staging_s_per_byte));
    }
    return slowest;
}

static inline int usable_sms(const collective *call)
{
    int cap = call->query->max_channels;
    return cap ? min_int(cap, kernel_of(call)->sms) : kernel_of(call)->sms;
}

/* Each scheme spreads its bytes over a rank's peers as one of the library's algorithms does. */
void kernel_traffic_build(const collective *call, schedule *plan, kernel_traffic *built)
{
    const kernel_description *kernel = kernel_of(call);
    scheme_id first = kernels[call->query->kernel].first_scheme;
    if (first == SCHEME_FAN_OUT)
        schedule_build(call, ALGORITHM_FAN_OUT, plan);
    else if (first == SCHEME_DIRECT)
        schedule_build(call, ALGORITHM_EXCHANGE, plan);
    else
        schedule_build(call, ALGORITHM_DIRECT, plan);
    built->plan = plan;
    built->step_s = flag_step_s(call);
    built->scale_up_s_per_byte = links_s_per_byte(
        call, first, plan->stages, 0, call->group.level_count - call->group.has_network);
    /* An SM that waits for its loads moves one window of bytes in each step, by Little's law. */
    built->sm_s_per_byte = max(s_per_byte_at(kernel->sm_rate_bytes_per_s),
                               built->step_s * s_per_byte_at(kernel->sm_window_bytes));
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

double scheme_scale(const collective *call, scheme_id which)
{
    if (which >= SCHEME_FAN_OUT)
        return 1;
    return all_reduce_work(&call->group, which).received * (0.5 / call->group.sent_share);
}

static inline alpha_beta all_reduce_cost(const collective *call, scheme_id which,
                                         const kernel_traffic *traffic)
{
    const kernel_description *kernel = kernel_of(call);
    rank_work work = all_reduce_work(&call->group, which);
    double links = scheme_scale(call, which) * traffic->scale_up_s_per_byte;
    double added = work.received; /* by the SMs */
    if (which == SCHEME_MULTIMEM) {
        links =
            scheme_scale(call, which) * links_s_per_byte(call, which, traffic->plan->stages, 0, 1);
        added = call->group.per_rank;
    }
    return kernel_alpha_beta(
        call, traffic->step_s * (kernel->steps[which] + kernel->peer_steps * work.peers),
        max(links, added * traffic->sm_s_per_byte * (1.0 / usable_sms(call))));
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

static inline double network_s_per_byte(const collective *call, scheme_id which,
                                        const stage *stages, double copies_per_byte)
{
    int last = call->group.level_count - 1;
    if (!call->group.has_network)
        return 0;
    return links_s_per_byte(call, which, stages, last, last + 1) +
           stages[last].traffic * max(call->query->skew, 1) * copies_per_byte *
               proxy_s_per_message(call);
}

static inline alpha_beta routing_cost(const collective *call, scheme_id which,
                                      const kernel_traffic *traffic)
{
    const model_query *query = call->query;
    double copies_per_byte = 1 / (double)token_bytes(query->datatype, query->hidden);
    /* A direct dispatch has at most one SM for each expert. SMs copy a rank's own tokens too. */
    bool is_by_expert = which == SCHEME_DIRECT && query->op == MODEL_DISPATCH;
    int sms = is_by_expert ? min_int(usable_sms(call), query->experts) : usable_sms(call);
    double one_sm = traffic->plan->kernel_bytes / call->group.sent_share * traffic->sm_s_per_byte +
                    kernel_of(call)->token_steps * traffic->step_s * copies_per_byte / query->top_k;
    double network = network_s_per_byte(call, which, traffic->plan->stages, copies_per_byte);
    return kernel_alpha_beta(
        call, routing_latency_s(call, which, traffic->step_s),
        pipelined_s_per_byte(one_sm / sms, traffic->scale_up_s_per_byte, network));
}

alpha_beta scheme_cost(const collective *call, scheme_id which, const kernel_traffic *traffic)
{
    return which >= SCHEME_FAN_OUT ? routing_cost(call, which, traffic)
                                   : all_reduce_cost(call, which, traffic);
}
