#include "call_sizes.h"

#include "blocks.h"
#include "models/arithmetic.h"
#include "models/collective/routing.h"

#include <math.h>

static void size_tensor_calls(call_table *calls, const micro_batch *batch)
{
    double values = batch->tokens * batch->job->model->hidden;
    if (batch->layout->sequence_parallel == MODEL_TOGGLE_ON) {
        predict_call(calls, TP_GATHER, MODEL_ALL_GATHER,
                     job_recipe(batch->job)->value_bytes * values);
        predict_call(calls, TP_SCATTER, MODEL_REDUCE_SCATTER, 2 * values);
    } else {
        predict_call(calls, TP_REDUCE, MODEL_ALL_REDUCE, 2 * values);
    }
    predict_call(calls, TP_LOSS, MODEL_ALL_REDUCE, 4 * batch->tokens);
}

/* Each TP rank sends 1/tp of the activations. Without sequence parallelism, the next stage
 * all-gathers them. */
static void size_pipeline_calls(call_table *calls, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    const model_layout *layout = batch->layout;
    if (layout->pp == 1)
        return;
    double bytes = 2 * batch->tokens * model->hidden;
    predict_call(calls, PP_SEND, MODEL_P2P, bytes / layout->tp);
    if (layout->sequence_parallel != MODEL_TOGGLE_ON)
        predict_call(calls, PP_GATHER, MODEL_ALL_GATHER, bytes);
    if (model->tied)
        predict_call(calls, PP_TIED, MODEL_ALL_REDUCE,
                     4.0 * model->vocabulary * model->hidden / layout->tp);
}

static void size_context_calls(call_table *calls, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    const model_layout *layout = batch->layout;
    if (layout->cp == 1)
        return;
    /* One all-to-all carries linear attention's inputs, and one its outputs: this is their mean. */
    predict_call(calls, CP_LINEAR, MODEL_ALLTOALL,
                 batch->tokens * (linear_input_projection(model, layout->tp).outputs +
                                  linear_output_projection(model, layout->tp).inputs));
    /* The bytes of one head's K and V together. Its Q and output together are as large, and each
     * all-to-all carries one of these four tensors. */
    double pair_bytes = 2 * batch->tokens * (model->key_width + model->value_width);
    int kv_heads = kv_heads_on_rank(model, layout->tp);
    if (layout->cp_exchange == MODEL_CP_EXCHANGE_RING) {
        predict_call(calls, CP_RING, MODEL_SENDRECV, pair_bytes * kv_heads);
    } else if (layout->cp_exchange == MODEL_CP_EXCHANGE_ALLGATHER) {
        predict_call(calls, CP_GATHER, MODEL_ALL_GATHER, pair_bytes * kv_heads * layout->cp);
        predict_call(calls, CP_SCATTER, MODEL_REDUCE_SCATTER, pair_bytes * kv_heads * layout->cp);
    } else {
        predict_call(calls, CP_QUERIES, MODEL_ALLTOALL, pair_bytes / 2 * model->heads / layout->tp);
        predict_call(calls, CP_KEYS, MODEL_ALLTOALL,
                     pair_bytes / 2 * max_int(kv_heads, layout->cp));
    }
}

/* The busiest EP rank's tokens over the mean. A random router gives each rank a Poisson count, and
 * a real one adds a spread that does not shrink with the count.
 * The largest of n counts is about sqrt(2 ln n) standard deviations above the mean. Experts that
 * are cut or padded to a capacity all have the same count. */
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

static int max_nodes(const training_job *job, const model_query *group)
{
    int node_ranks = max_int(job->per_node / max_int(group->stride, 1), 1);
    int nodes = group->nodes ? group->nodes : divide_up(group->ranks, node_ranks);
    return job->on_torus ? 0 : max_routed_nodes(job->model, nodes);
}

/* A dispatch or a combine in which each rank sends `copies` copies of tokens, top-k for each. */
static void predict_routing(call_table *calls, call_purpose purpose, const micro_batch *batch,
                            double copies, double skew)
{
    const architecture *model = batch->job->model;
    bool is_fp8 = purpose == EP_DISPATCH && batch->job->settings.fp8_dispatch == MODEL_TOGGLE_ON;
    model_datatype datatype = is_fp8 ? MODEL_DATATYPE_FP8 : MODEL_DATATYPE_BF16;
    model_query query =
        call_query(calls, purpose, purpose == EP_DISPATCH ? MODEL_DISPATCH : MODEL_COMBINE,
                   copies * (double)token_bytes(datatype, model->hidden));
    query.datatype = datatype;
    query.hidden = model->hidden;
    query.experts = model->experts;
    query.top_k = model->experts_per_token;
    query.skew = skew;
    if (batch->dispatch == MODEL_DISPATCH_FAN_OUT) {
        query.kernel = MODEL_KERNEL_THROUGHPUT;
        query.max_nodes = max_nodes(batch->job, &query);
    }
    predict_query(calls, purpose, &query);
}

/* Predicts the dispatch and the combine. Returns their time in a pass, permutations included. */
static double size_routing(call_table *calls, const micro_batch *batch, double mean_tokens)
{
    double skew = imbalance_of(batch->job, batch->layout->ep, mean_tokens);
    predict_routing(calls, EP_DISPATCH, batch, mean_tokens, skew);
    predict_routing(calls, EP_COMBINE, batch, mean_tokens, skew);
    work permutation = {.saved_bytes = 0};
    add_token_permutation(&permutation, batch);
    return calls->of[EP_DISPATCH].cost.time_s + calls->of[EP_COMBINE].cost.time_s +
           permutation.passes[FORWARD].compute_s +
           permutation.passes[FORWARD].launches * launch_s(batch->job);
}

/* Each ETP rank has a slice of its experts, and so needs the tokens that the others received. With
 * no EP, they are gathered before they are copied for their experts. */
static void size_expert_tensor_calls(call_table *calls, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double copies = batch->layout->ep > 1 ? 1 : model->experts_per_token;
    double bytes = 2 * batch->routed_tokens / copies * batch->layout->etp * model->hidden;
    predict_call(calls, ETP_GATHER, MODEL_ALL_GATHER, bytes);
    predict_call(calls, ETP_SCATTER, MODEL_REDUCE_SCATTER, bytes);
}

/* With overlap on, a layout that names no dispatch gets DeepEP-style if that is quicker. */
static void size_expert_calls(call_table *calls, micro_batch *batch)
{
    const model_layout *layout = batch->layout;
    double mean_tokens = batch->tokens / layout->tp * batch->job->model->experts_per_token;
    if (batch->job->settings.capacity > 0)
        mean_tokens *= batch->job->settings.capacity;
    batch->routed_tokens = mean_tokens * imbalance_of(batch->job, layout->ep, mean_tokens);
    size_expert_tensor_calls(calls, batch);
    double first_s = size_routing(calls, batch, mean_tokens);
    if (layout->dispatch || layout->ep == 1 || !job_overlaps(batch->job))
        return;
    call_table other_calls = *calls;
    micro_batch other = *batch;
    other.dispatch = MODEL_DISPATCH_FAN_OUT;
    if (size_routing(&other_calls, &other, mean_tokens) < first_s && !other_calls.refused.ranks) {
        *calls = other_calls;
        batch->dispatch = other.dispatch;
    }
}

void size_calls(call_table *calls, micro_batch *batch)
{
    size_tensor_calls(calls, batch);
    size_pipeline_calls(calls, batch);
    size_context_calls(calls, batch);
    batch->dispatch = batch->layout->dispatch ? batch->layout->dispatch : MODEL_DISPATCH_ALLTOALL;
    if (batch->job->model->experts)
        size_expert_calls(calls, batch);
}
