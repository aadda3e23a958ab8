#include "parts.h"

#include "blocks.h"
#include "models/arithmetic.h"

#include <math.h>
#include <string.h>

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

static double work_s(const pass_work *pass)
{
    double sum_s = pass->compute_s;
    for (int why = 0; why < LAYER_PURPOSES; why++)
        sum_s += pass->exposed_s[why];
    return sum_s;
}

/* Attention's core as it is with no recomputation. */
static work kept_core(const micro_batch *batch, model_cp_exchange exchange)
{
    model_layout keeping = *batch->layout;
    keeping.recompute = MODEL_RECOMPUTE_NONE;
    micro_batch kept = *batch;
    kept.layout = &keeping;
    work core = {.saved_bytes = 0};
    add_attention_core(&core, &kept, 0, exchange);
    return core;
}

static double attention_core_s(const micro_batch *batch, model_cp_exchange exchange)
{
    work core = kept_core(batch, exchange);
    return work_s(&core.passes[FORWARD]) + work_s(&core.passes[BACKWARD]);
}

static model_cp_exchange size_context_calls(traffic *calls, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    const model_layout *layout = batch->layout;
    model_cp_exchange asked = layout->cp_exchange;
    if (layout->cp == 1)
        return asked ? asked : MODEL_CP_EXCHANGE_RING;
    /* A key and a value; or, as the mean of two calls, a query and an output. */
    double pair_bytes = 2 * batch->tokens * (model->key_width + model->value_width);
    int kv_heads = kv_heads_on_rank(model, layout->tp);
    if (asked != MODEL_CP_EXCHANGE_ALLTOALL)
        traffic_add(calls, CP_RING, MODEL_SENDRECV, pair_bytes * kv_heads);
    if (asked == MODEL_CP_EXCHANGE_RING || !can_swap_heads(model, layout))
        return MODEL_CP_EXCHANGE_RING;
    traffic_add(calls, CP_QUERIES, MODEL_ALLTOALL, pair_bytes / 2 * model->heads / layout->tp);
    traffic_add(calls, CP_KEYS, MODEL_ALLTOALL, pair_bytes / 2 * more(kv_heads, layout->cp));
    return asked || attention_core_s(batch, MODEL_CP_EXCHANGE_ALLTOALL) <
                        attention_core_s(batch, MODEL_CP_EXCHANGE_RING)
               ? MODEL_CP_EXCHANGE_ALLTOALL
               : MODEL_CP_EXCHANGE_RING;
}

/* A random router gives each rank a Poisson count, and the job waits for the largest. */
static double imbalance_of(const training_job *job, int ep, double rows)
{
    double asked = job->asked.imbalance;
    return smaller(asked > 0 ? asked : 1 + sqrt(2 * log(ep) / rows), ep);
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
    double ranks = limit ? fewer(limit, ep) : ep;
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

static bool fan_out_is_quicker(traffic *calls, double bytes, double skew)
{
    model_query once = routing_query(calls, bytes, skew, true);
    model_query to_each = routing_query(calls, bytes, skew, false);
    return traffic_try(calls, EP_DISPATCH, &once) && traffic_try(calls, EP_COMBINE, &to_each) &&
           calls->transfers[EP_DISPATCH].time_s < calls->transfers[EP_COMBINE].time_s;
}

static model_dispatch size_expert_calls(part_costs *costs, const micro_batch *batch)
{
    traffic *calls = &costs->calls;
    const training_job *job = batch->job;
    const model_layout *layout = batch->layout;
    if (!job->model->experts)
        return layout->dispatch ? layout->dispatch : MODEL_DISPATCH_ALLTOALL;
    double rows = batch->tokens / layout->tp * job->model->experts_per_token;
    double skew = imbalance_of(job, layout->ep, rows);
    costs->routed_rows = rows * skew;
    double values = rows * job->model->hidden;
    bool fans_out = layout->dispatch
                        ? layout->dispatch == MODEL_DISPATCH_FAN_OUT
                        : job_overlaps(job) && fan_out_is_quicker(calls, 2 * values, skew);

    double sent_bytes = job->asked.fp8_dispatch == MODEL_TOGGLE_ON ? FP8_DISPATCH_BYTES : 2;
    model_query dispatch = routing_query(calls, sent_bytes * values, skew, fans_out);
    model_query combine = routing_query(calls, 2 * values, skew, fans_out);
    traffic_ask(calls, EP_DISPATCH, &dispatch);
    traffic_ask(calls, EP_COMBINE, &combine);
    return fans_out ? MODEL_DISPATCH_FAN_OUT : MODEL_DISPATCH_ALLTOALL;
}

/* (a^4 + b^4)^(1/4) */
static double soft_larger(double a, double b)
{
    return sqrt(sqrt(a * a * a * a + b * b * b * b));
}

/* The host issues work while the accelerator runs it. The queue between them is short and the
 * kernels uneven, so the slower of the two takes over gradually. */
static void finish_part(part_cost *part, const micro_batch *batch, int kind)
{
    const training_job *job = batch->job;
    double operation_s = job->accelerator->training.host_s;
    for (int pass = 0; pass < PASSES; pass++) {
        const pass_work *done = &part->done.passes[pass];
        double busy_s = work_s(done);
        double issuing_s = done->operations * operation_s;
        part->pass_s[pass] = soft_larger(busy_s, issuing_s) + done->waited_operations * operation_s;
        part->host_s += part->pass_s[pass] - busy_s;
    }
    part->held = part_weights(job->model, kind, batch->layout->tp, batch->layout->ep);
}

static void cost_layer(part_costs *costs, const micro_batch *batch, int kind, const work *common)
{
    work *layer = &costs->parts[kind].done;
    *layer = *common;
    add_attention_core(layer, batch, kind, costs->cp_exchange);
    if (kind & LAYER_ROUTED)
        add_routed_mlp(layer, batch);
    else
        add_dense_mlp(layer, batch);
    if (batch->layout->recompute == MODEL_RECOMPUTE_FULL) {
        work_recompute(layer, layer);
        costs->working_bytes = larger(costs->working_bytes, layer->saved_bytes);
        layer->saved_bytes = 2 * batch->outer_tokens * batch->job->model->hidden;
    }
    finish_part(&costs->parts[kind], batch, kind);
}

static micro_batch batch_of(const training_job *job, const model_layout *layout,
                            const part_costs *costs)
{
    double tokens = (double)layout->micro_batch * job->asked.seq / layout->cp;
    bool is_split = layout->sequence_parallel == MODEL_TOGGLE_ON;
    return (micro_batch){job,
                         layout,
                         &costs->calls,
                         tokens,
                         is_split ? tokens / layout->tp : tokens,
                         costs->routed_rows,
                         costs->dispatch == MODEL_DISPATCH_FAN_OUT};
}

void parts_cost(const training_job *job, const model_layout *layout, const device_mesh *mesh,
                part_costs *costs)
{
    costs->calls = (traffic){.job = job, .mesh = mesh};
    costs->routed_rows = 0;
    costs->dispatch = layout->dispatch;
    micro_batch batch = batch_of(job, layout, costs);
    size_tensor_calls(&costs->calls, &batch);
    size_pipeline_calls(&costs->calls, &batch);
    costs->cp_exchange = size_context_calls(&costs->calls, &batch);
    costs->dispatch = size_expert_calls(costs, &batch);
    parts_cost_again(job, layout, costs);
}

void parts_cost_again(const training_job *job, const model_layout *layout, part_costs *costs)
{
    memset(costs->parts, 0, sizeof costs->parts);
    costs->working_bytes = 0;
    micro_batch batch = batch_of(job, layout, costs);
    work projections = {.saved_bytes = 0};
    add_attention_projections(&projections, &batch);
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (memchr(job->model->kinds, kind, (size_t)job->model->layers))
            cost_layer(costs, &batch, kind, &projections);
    if (layout->recompute == MODEL_RECOMPUTE_SELECTIVE)
        costs->working_bytes = kept_core(&batch, costs->cp_exchange).saved_bytes;
    add_embedding(&costs->parts[PART_EMBEDDING].done, &batch);
    add_head(&costs->parts[PART_HEAD].done, &batch);
    for (int kind = PART_EMBEDDING; kind < PART_KINDS; kind++)
        finish_part(&costs->parts[kind], &batch, kind);
}
