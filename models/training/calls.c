/* The collectives of a training step: how large each is, and what it costs. */
#include "step.h"

#include "models/collective/operation.h"

const purpose_row purposes[PURPOSES] = {CALL_PURPOSES(ROW_AS_ENTRY)};

static model_query call_query(const training_step *step, call_purpose purpose, model_op op,
                              double bytes)
{
    const mesh_group *group = &step->mesh.groups[purposes[purpose].group];
    return (model_query){
        .size = sizeof(model_query),
        .op = op,
        .ranks = group->ranks,
        .bytes = whole_bytes(bytes),
        .nodes = group->nodes,
        /* Any cap asks for the fewest domains, which is how a scheduler places such groups. */
        .ranks_per_domain = group->ranks_per_domain ? group->ranks_per_domain : MODEL_MAX_RANKS,
        .stride = group->stride,
        .siblings = group->siblings,
    };
}

static void predict_query(training_step *step, call_purpose purpose, const model_query *query)
{
    const training_job *job = step->job;
    training_call *call = &step->calls[purpose];
    call->bytes = 0;
    call->cost = (call_cost){0, 0};
    if (query->ranks == 1 || query->bytes == 0)
        return;
    call->query = *query;
    call->prediction.size = sizeof call->prediction;
    if (job->predict(job->system, query, &call->prediction) != MODEL_OK) {
        step->refused = step->refused ? step->refused : &call->query;
        return;
    }
    /* Compute stops for each TP call, so in some frameworks any rank's network delay shows. */
    model_dimension dimension = purposes[purpose].dimension;
    bool waits =
        dimension == MODEL_DIMENSION_TP && step->mesh.groups[purposes[purpose].group].domains > 1;
    double wait_s = waits ? query->ranks * job->framework->network_wait_s : 0;
    call->bytes = (double)query->bytes;
    call->cost = (call_cost){(call->prediction.time_s + wait_s) * job->corrections[dimension],
                             sent_bytes(query, &call->prediction)};
}

void predict_call(training_step *step, call_purpose purpose, model_op op, double bytes)
{
    model_query query = call_query(step, purpose, op, bytes);
    predict_query(step, purpose, &query);
}

/* Overlapped calls still slow the compute, since they take memory bandwidth and SMs from it. That
 * cost grows with their bytes and not their time, so a slow link adds little to it. */
double exposed_time_s(const training_job *job, call_cost calls, double compute_s)
{
    if (compute_s == 0 || calls.time_s == 0)
        return calls.time_s;
    double slowdown_s =
        job->accelerator->training.overlap_cost * calls.sent_bytes * job->rates.s_per_byte;
    double hidden_share = min(compute_s / calls.time_s, 1);
    return calls.time_s - hidden_share * max(calls.time_s - slowdown_s, 0);
}

static void predict_tensor_and_pipeline_calls(training_step *step)
{
    const architecture *model = step->job->model;
    int tp = step->layout.tp;
    double values = step->tokens * model->hidden;
    bool is_split = step->layout.sequence_parallel == MODEL_TOGGLE_ON;
    if (is_split) {
        predict_call(step, TP_GATHER, MODEL_ALL_GATHER, step->job->recipe.value_bytes * values);
        predict_call(step, TP_SCATTER, MODEL_REDUCE_SCATTER, 2 * values);
    } else {
        predict_call(step, TP_REDUCE, MODEL_ALL_REDUCE, 2 * values);
    }
    predict_call(step, TP_LOSS, MODEL_ALL_REDUCE, 4 * step->tokens);
    /* Each TP rank sends 1/tp of the activations. Without sequence parallelism, the next stage
     * all-gathers them. */
    predict_call(step, PP_SEND, MODEL_P2P, 2 * values / tp);
    if (!is_split && step->layout.pp > 1)
        predict_call(step, PP_GATHER, MODEL_ALL_GATHER, 2 * values);
    if (model->tied)
        predict_call(step, PP_TIED, MODEL_ALL_REDUCE, 4 * table_weights(model, tp));
}

static void predict_context_calls(training_step *step)
{
    const architecture *model = step->job->model;
    const model_layout *layout = &step->layout;
    /* One all-to-all carries linear attention's inputs, and one its outputs: this is their mean. */
    predict_call(step, CP_LINEAR, MODEL_ALLTOALL,
                 step->tokens * (linear_input_projection(model, layout->tp).outputs +
                                 linear_output_projection(model, layout->tp).inputs));
    /* The bytes of one head's K and V together. Its Q and output together are as large, and each
     * all-to-all carries one of these four tensors. */
    double pair_bytes = 2 * step->tokens * (model->key_width + model->value_width);
    int kv_heads = kv_heads_on_rank(model, layout->tp);
    if (layout->cp_exchange == MODEL_CP_EXCHANGE_RING) {
        predict_call(step, CP_RING, MODEL_SENDRECV, pair_bytes * kv_heads);
    } else if (layout->cp_exchange == MODEL_CP_EXCHANGE_ALLGATHER) {
        predict_call(step, CP_GATHER, MODEL_ALL_GATHER, pair_bytes * kv_heads * layout->cp);
        predict_call(step, CP_SCATTER, MODEL_REDUCE_SCATTER, pair_bytes * kv_heads * layout->cp);
    } else {
        predict_call(step, CP_QUERIES, MODEL_ALLTOALL, pair_bytes / 2 * model->heads / layout->tp);
        predict_call(step, CP_KEYS, MODEL_ALLTOALL, pair_bytes / 2 * max_int(kv_heads, layout->cp));
    }
}

/* The busiest EP rank's tokens over the mean. A random router gives each rank a Poisson count, and
 * a real one adds a spread that does not shrink with the count. The largest of n counts is about
 * sqrt(2 ln n) standard deviations above the mean. Experts that are cut or padded to a capacity all
 * have the same count. */
static double imbalance_of(const training_job *job, int ep, double mean_tokens)
{
    const model_job *settings = &job->settings;
    if (settings->capacity > 0)
        return 1;
    double spread =
        settings->routing == MODEL_ROUTING_REAL ? job->accelerator->training.router_spread : 0;
    double variance = 1 / mean_tokens + spread * spread;
    return min(settings->imbalance > 0 ? settings->imbalance : 1 + sqrt(2 * log(ep) * variance),
               ep);
}

/* Predicts the dispatch and the combine, in which each rank sends `copies` copies of tokens, top-k
 * for each. Returns their time in a pass, permutations included. */
static double predict_routing(training_step *step, double copies, double skew)
{
    const training_job *job = step->job;
    const mesh_group *group = &step->mesh.groups[GROUP_EXPERT];
    int node_ranks = max_int(job->per_node / group->stride, 1);
    int nodes = group->nodes ? group->nodes : divide_up(group->ranks, node_ranks);
    bool fans_out = step->dispatch == MODEL_DISPATCH_FAN_OUT;
    for (call_purpose purpose = EP_DISPATCH; purpose <= EP_COMBINE; purpose++) {
        model_op op = purpose == EP_DISPATCH ? MODEL_DISPATCH : MODEL_COMBINE;
        model_query query = call_query(step, purpose, op, 0);
        route_tokens(&query, job->model, copies, job->settings.fp8_dispatch == MODEL_TOGGLE_ON);
        query.skew = skew;
        query.kernel = fans_out ? MODEL_KERNEL_THROUGHPUT : MODEL_KERNEL_LIBRARY;
        query.max_nodes = fans_out && !job->on_torus ? max_routed_nodes(job->model, nodes) : 0;
        predict_query(step, purpose, &query);
    }
    return step->calls[EP_DISPATCH].cost.time_s + step->calls[EP_COMBINE].cost.time_s +
           token_permutation_s(step);
}

/* Also sets the step's `routed_tokens`, and chooses its `dispatch` if the layout leaves it open. */
static void predict_expert_calls(training_step *step)
{
    const training_job *job = step->job;
    const model_layout *layout = &step->layout;
    double mean_tokens = step->tokens / layout->tp * job->model->experts_per_token;
    if (job->settings.capacity > 0)
        mean_tokens *= job->settings.capacity;
    double skew = imbalance_of(job, layout->ep, mean_tokens);
    step->routed_tokens = mean_tokens * skew;

    /* Each ETP rank has a slice of its experts, and so needs the tokens that the others received.
     * With no EP, they are gathered before they are copied for their experts. */
    double copies = layout->ep > 1 ? 1 : job->model->experts_per_token;
    double bytes = 2 * step->routed_tokens / copies * layout->etp * job->model->hidden;
    predict_call(step, ETP_GATHER, MODEL_ALL_GATHER, bytes);
    predict_call(step, ETP_SCATTER, MODEL_REDUCE_SCATTER, bytes);

    /* With overlap on, a layout that names no dispatch gets DeepEP-style if that is quicker. */
    double first_s = predict_routing(step, mean_tokens, skew);
    if (layout->dispatch || layout->ep == 1 || !job->overlaps || step->refused)
        return;
    const training_call alltoall[] = {step->calls[EP_DISPATCH], step->calls[EP_COMBINE]};
    step->dispatch = MODEL_DISPATCH_FAN_OUT;
    if (predict_routing(step, mean_tokens, skew) < first_s && !step->refused)
        return;
    step->dispatch = MODEL_DISPATCH_ALLTOALL;
    step->calls[EP_DISPATCH] = alltoall[0];
    step->calls[EP_COMBINE] = alltoall[1];
    step->refused = NULL;
}

void predict_part_calls(training_step *step)
{
    const model_layout *layout = &step->layout;
    step->tokens = (double)layout->micro_batch * step->job->settings.seq / layout->cp;
    step->norm_tokens =
        step->tokens / (layout->sequence_parallel == MODEL_TOGGLE_ON ? layout->tp : 1);
    step->dispatch = layout->dispatch ? layout->dispatch : MODEL_DISPATCH_ALLTOALL;
    step->refused = NULL;
    for (training_call *call = step->calls; call < step->calls + PURPOSES; call++)
        call->bytes = call->cost.time_s = call->cost.sent_bytes = 0;
    predict_tensor_and_pipeline_calls(step);
    if (layout->cp > 1)
        predict_context_calls(step);
    if (step->job->model->experts)
        predict_expert_calls(step);
    step->refused_in_parts = step->refused;
}
