#include "calls.h"

#include "blocks.h"
#include "models/arithmetic.h"

#include <math.h>

/* An FP8 value, and its share of an FP32 scale for each 128. */
static const double FP8_DISPATCH_BYTES = 1 + 4.0 / 128;

static void size_tensor_calls(traffic *calls, const micro_batch *batch)
{
    double values = batch->tokens * batch->job->model->hidden;
    if (batch->layout->sequence_parallel == MODEL_TOGGLE_ON) {
        traffic_add(calls, TP_GATHER, MODEL_ALL_GATHER, kept_input_bytes(batch) * values);
        traffic_add(calls, TP_SCATTER, MODEL_REDUCE_SCATTER, 2 * values);
    } else {
        traffic_add(calls, TP_REDUCE, MODEL_ALL_REDUCE, 2 * values);
    }
    traffic_add(calls, TP_LOSS, MODEL_ALL_REDUCE, 4 * batch->tokens);
}

/* Each tensor rank sends a share, even when all of them have the whole. */
static void size_pipeline_calls(traffic *calls, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    const model_layout *layout = batch->layout;
    if (layout->pp == 1)
        return;
    double bytes = 2 * batch->tokens * model->hidden;
    traffic_add(calls, PP_SEND, MODEL_P2P, bytes / layout->tp);
    if (layout->sequence_parallel != MODEL_TOGGLE_ON)
        traffic_add(calls, PP_GATHER, MODEL_ALL_GATHER, bytes);
    if (model->tied)
        traffic_add(calls, PP_TIED, MODEL_ALL_REDUCE,
                    4.0 * model->vocabulary * model->hidden / layout->tp);
}

static void size_context_calls(traffic *calls, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    const model_layout *layout = batch->layout;
    if (layout->cp == 1)
        return;
    /* A key and a value; or, as the mean of two calls, a query and an output. */
    double pair_bytes = 2 * batch->tokens * (model->key_width + model->value_width);
    int kv_heads = kv_heads_on_rank(model, layout->tp);
    if (layout->cp_exchange == MODEL_CP_EXCHANGE_RING) {
        traffic_add(calls, CP_RING, MODEL_SENDRECV, pair_bytes * kv_heads);
    } else {
        traffic_add(calls, CP_QUERIES, MODEL_ALLTOALL, pair_bytes / 2 * model->heads / layout->tp);
        traffic_add(calls, CP_KEYS, MODEL_ALLTOALL, pair_bytes / 2 * max_int(kv_heads, layout->cp));
    }
}

/* A random router gives each rank a Poisson count, and the job waits for the largest. */
static double imbalance_of(const training_job *job, int ep, double rows)
{
    double asked = job->asked.imbalance;
    return min(asked > 0 ? asked : 1 + sqrt(2 * log(ep) / rows), ep);
}

/* A router that picks groups_per_token of its groups of experts reaches only the domains, or the
 * ranks, that hold them. 0 if there is no such limit. */
static int places_per_token(const architecture *model, int places)
{
    if (!model->groups_per_token)
        return 0;
    return model->groups_per_token * divide_up(places, model->expert_groups);
}

/* A token's k copies reach m (1 - (1 - 1/m)^k) of the m ranks that it may use. */
static double distinct_share(const architecture *model, int ep)
{
    int limit = places_per_token(model, ep);
    double ranks = limit ? min_int(limit, ep) : ep;
    return ranks * (1 - pow(1 - 1 / ranks, model->experts_per_token)) / model->experts_per_token;
}

static model_query routing_query(const traffic *calls, double bytes, double skew, bool fans_out)
{
    const architecture *model = calls->job->model;
    model_query query = traffic_query(calls, EP_DISPATCH, MODEL_ALLTOALL, bytes);
    query.skew = skew;
    const mesh_group *group = &calls->mesh->groups[GROUP_EXPERT];
    if (fans_out && group->domains == 1) {
        query.bytes = (int64_t)ceil((double)query.bytes * distinct_share(model, group->ranks));
    } else if (fans_out) {
        query.algorithm = MODEL_ALGORITHM_FAN_OUT;
        query.copies_per_token = model->experts_per_token;
        query.domains_per_token = places_per_token(model, group->domains);
    }
    return query;
}

/* Returns the time of the two calls and of their sorting in one pass. */
static double size_routing(traffic *calls, const micro_batch *batch, double rows)
{
    double skew = imbalance_of(batch->job, batch->layout->ep, rows);
    double values = rows * batch->job->model->hidden;
    model_query combine = routing_query(calls, 2 * values, skew, batch->fans_out);
    traffic_ask(calls, EP_COMBINE, &combine);
    transfer *transfers = calls->transfers;
    transfers[EP_DISPATCH] = transfers[EP_COMBINE];
    if (batch->job->asked.fp8_dispatch == MODEL_TOGGLE_ON) {
        model_query dispatch =
            routing_query(calls, FP8_DISPATCH_BYTES * values, skew, batch->fans_out);
        traffic_ask(calls, EP_DISPATCH, &dispatch);
    }
    work sorting = {.saved_bytes = 0};
    add_sorting(&sorting, batch);
    return transfers[EP_DISPATCH].each.time_s + transfers[EP_COMBINE].each.time_s +
           sorting.passes[FORWARD].compute_s;
}

static void size_expert_calls(traffic *calls, micro_batch *batch)
{
    const model_layout *layout = batch->layout;
    double rows = batch->tokens / layout->tp * batch->job->model->experts_per_token;
    batch->routed_rows = rows * imbalance_of(batch->job, layout->ep, rows);
    double asked_s = size_routing(calls, batch, rows);
    if (layout->dispatch || layout->ep == 1 || !job_overlaps(batch->job))
        return;
    traffic other_calls = *calls;
    micro_batch other = *batch;
    other.fans_out = true;
    if (size_routing(&other_calls, &other, rows) < asked_s && !other_calls.refused.ranks) {
        *calls = other_calls;
        batch->fans_out = true;
    }
}

void size_calls(traffic *calls, micro_batch *batch)
{
    size_tensor_calls(calls, batch);
    size_pipeline_calls(calls, batch);
    size_context_calls(calls, batch);
    batch->fans_out = batch->layout->dispatch == MODEL_DISPATCH_FAN_OUT;
    if (batch->job->model->experts)
        size_expert_calls(calls, batch);
}
