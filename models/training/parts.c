/* What a micro-batch costs in each part of a model: each kind of layer, the embedding, the head. */
#include "work.h"

#include <string.h>

/* Tensor parallelism splits the embedding and the head along the vocabulary. */
static void add_embedding(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    double values = step->tokens * model->hidden;
    double table = (double)model->vocabulary * model->hidden / step->layout.tp;
    /* The gradient is a dense table, which is zeroed, filled in, and added to the FP32 sum. */
    add_elementwise(sum, step, 4 * values, 4 * values + 12 * table);
    add_row_parallel_calls(sum, step, (gemm_times){{0, 0}});
}

static void add_logits_and_loss(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    double values = step->norm_tokens * model->hidden;
    add_norm(sum, step, values);
    projection matrix = {model->hidden, (double)model->vocabulary / step->layout.tp};
    add_column_parallel_calls(sum, step,
                              add_linear(sum, step, (linear){1, step->tokens, matrix, false}));
    /* Cross-entropy casts the logits to FP32 and takes their softmax, with three small all-reduces.
     * Its backward pass scales the probabilities and casts them back. */
    double logits = step->tokens * matrix.outputs;
    add_elementwise(sum, step, 14 * logits, 10 * logits);
    add_calls(sum, step, FORWARD, TP_LOSS, 3, 0);
    sum->saved_bytes += 4 * values + 4 * logits;
}

/* Each depth of multi-token prediction normalises the hidden state and the next token's embedding,
 * projects the two down to one, and ends in the head. Its layer is counted among the stage's. */
static void add_head(work *sum, const training_step *step)
{
    add_logits_and_loss(sum, step);
    if (!step->job->settings.mtp)
        return;
    work depth = *sum;
    double hidden = step->job->model->hidden;
    add_norm(&depth, step, 2 * step->norm_tokens * hidden);
    projection merge = {2 * hidden, hidden / step->layout.tp};
    add_column_parallel_calls(&depth, step, add_projection(&depth, step, merge));
    for (int i = 0; i < step->job->settings.mtp; i++)
        work_add(sum, &depth);
}

static double accelerator_s(const pass_work *pass)
{
    double sum_s = pass->compute_s;
    for (int purpose = 0; purpose < LAYER_PURPOSES; purpose++)
        sum_s += pass->exposed_s[purpose];
    return sum_s;
}

/* The host launches kernels while the accelerator runs earlier ones, so a pass lasts as long as the
 * slower of the two. The queue is short and the kernels are uneven, which blurs the changeover, so
 * this is a smooth maximum: (a^4 + b^4)^(1/4). */
static double pass_s(const training_job *job, const pass_work *pass, double busy_s)
{
    double launches = pass->launches;
    if (job->settings.graphs == MODEL_GRAPHS_PARTIAL)
        launches -=
            (1 - job->accelerator->training.graph_launches) * (launches - pass->dynamic_launches);
    double host_s = launches * job->launch_s;
    return sqrt(sqrt(busy_s * busy_s * busy_s * busy_s + host_s * host_s * host_s * host_s));
}

/* One micro-batch's forward pass runs beside another's backward pass, so each one's dispatch and
 * combine can hide behind the other's compute. Returns the share of their time that stays. */
static double exposed_ep_share(const training_step *step, const work *layer)
{
    double compute_s = 0;
    double traffic_s = 0;
    for (const pass_work *pass = layer->passes; pass < layer->passes + PASSES; pass++) {
        compute_s += pass->compute_s;
        traffic_s += pass->exposed_s[EP_DISPATCH] + pass->exposed_s[EP_COMBINE];
    }
    if (step->layout.ep_overlap != MODEL_TOGGLE_ON || traffic_s == 0)
        return 1;
    const training_description *tuned = &step->job->accelerator->training;
    double hidden = tuned->ep_overlap_share;
    if (step->dispatch == MODEL_DISPATCH_FAN_OUT && step->mesh.groups[GROUP_EXPERT].domains > 1)
        hidden *= tuned->forwarding_scale;
    return 1 - hidden * min(compute_s / traffic_s, 1);
}

/* Works out a part's weights and times from its work. */
static void finish_part(training_step *step, int kind)
{
    const training_job *job = step->job;
    const architecture *model = job->model;
    part_cost *part = &step->parts[kind];
    part->weights = part_weights(model, kind, step->layout.tp, step->layout.ep);
    part->weights.routed /= step->layout.etp;
    if (kind == PART_HEAD) /* multi-token prediction's projections */
        part->weights.dense +=
            2.0 * job->settings.mtp * model->hidden * model->hidden / step->layout.tp;
    part->hidden_ep_s = 0;
    double ep_share = exposed_ep_share(step, &part->work);
    for (int pass = 0; pass < PASSES; pass++) {
        pass_work *during = &part->work.passes[pass];
        double unpaired_s = accelerator_s(during);
        during->exposed_s[EP_DISPATCH] *= ep_share;
        during->exposed_s[EP_COMBINE] *= ep_share;
        double busy_s = accelerator_s(during);
        part->pass_s[pass] = pass_s(job, during, busy_s);
        part->host_s[pass] = part->pass_s[pass] - busy_s;
        if (ep_share < 1)
            part->hidden_ep_s += pass_s(job, during, unpaired_s) - part->pass_s[pass];
    }
}

void cost_layers(training_step *step)
{
    const int *layers_of = step->job->layers_of;
    /* Kinds come in pairs, dense and routed, that have the same attention. */
    for (int dense = 0; dense < LAYER_KINDS; dense += 2) {
        if (!layers_of[dense] && !layers_of[dense | LAYER_ROUTED])
            continue;
        work attention = {.saved_bytes = 0};
        add_attention(&attention, step, dense);
        for (int kind = dense; kind <= (dense | LAYER_ROUTED); kind++) {
            if (!layers_of[kind])
                continue;
            work *layer = &step->parts[kind].work;
            *layer = attention;
            add_mlp(layer, step, kind);
            work_recompute(layer, layer, recomputation_of(step, 0).in_backward);
            finish_part(step, kind);
        }
    }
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
        predict_call(step, PP_TIED, MODEL_ALL_REDUCE, 4.0 * model->vocabulary * model->hidden / tp);
}

void cost_parts(training_step *step)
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

    memset(step->parts, 0, sizeof step->parts);
    add_embedding(&step->parts[PART_EMBEDDING].work, step);
    finish_part(step, PART_EMBEDDING);
    add_head(&step->parts[PART_HEAD].work, step);
    finish_part(step, PART_HEAD);
    cost_layers(step);
}
