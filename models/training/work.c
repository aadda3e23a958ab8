#include "work.h"

static void pass_add(pass_work *sum, const pass_work *added, double share)
{
    sum->compute_s += share * added->compute_s;
    sum->launches += share * added->launches;
    sum->dynamic_launches += share * added->dynamic_launches;
    for (int purpose = 0; purpose < LAYER_PURPOSES; purpose++) {
        sum->calls[purpose] += share * added->calls[purpose];
        sum->exposed_s[purpose] += share * added->exposed_s[purpose];
    }
}

void work_add(work *sum, const work *added)
{
    for (int pass = 0; pass < PASSES; pass++)
        pass_add(&sum->passes[pass], &added->passes[pass], 1);
    sum->wgrad_s += added->wgrad_s;
    sum->score_bytes += added->score_bytes;
    sum->saved_bytes += added->saved_bytes;
    sum->working_bytes += added->working_bytes;
}

void work_recompute(work *sum, const work *repeated, double share)
{
    pass_add(&sum->passes[BACKWARD], &repeated->passes[FORWARD], share);
}

void add_elementwise(work *sum, const micro_batch *batch, double forward_bytes,
                     double backward_bytes)
{
    const double bytes[PASSES] = {forward_bytes, backward_bytes};
    for (int pass = 0; pass < PASSES; pass++) {
        if (bytes[pass] > 0) {
            sum->passes[pass].compute_s += memory_bound_s(
                &batch->job->rates, batch->job->framework->elementwise_scale * bytes[pass]);
            sum->passes[pass].launches++;
        }
    }
}

gemm_times add_linear(work *sum, const micro_batch *batch, linear layer)
{
    const kernel_rates *rates = &batch->job->rates;
    double inputs = layer.matrix.inputs;
    double outputs = layer.matrix.outputs;
    gemm forward = {layer.count, layer.tokens, inputs, outputs, layer.fp8, false};
    gemm dgrad = {layer.count, layer.tokens, outputs, inputs, layer.fp8, false};
    gemm wgrad = {layer.count, inputs, layer.tokens, outputs, layer.fp8, true};
    double wgrad_s = gemm_s(rates, wgrad);
    sum->wgrad_s += wgrad_s;
    gemm_times gemms = {{gemm_s(rates, forward), gemm_s(rates, dgrad) + wgrad_s}};
    for (int pass = 0; pass < PASSES; pass++) {
        sum->passes[pass].compute_s += gemms.pass_s[pass];
        sum->passes[pass].launches += 1 + pass;
    }
    if (layer.fp8) {
        double bytes = job_recipe(batch->job)->cast_bytes * layer.count * layer.tokens;
        add_elementwise(sum, batch, bytes * inputs, bytes * outputs);
    }
    return gemms;
}

void add_calls(work *sum, const micro_batch *batch, int pass, call_purpose purpose, double count,
               double compute_s)
{
    const predicted_call *call = &batch->calls->of[purpose];
    if (!call->bytes)
        return;
    pass_work *during = &sum->passes[pass];
    during->calls[purpose] += count;
    during->launches += count;
    during->exposed_s[purpose] +=
        exposed_time_s(batch->job, cost_times(call->cost, count), compute_s);
}

void add_norm_and_residual(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double values = batch->norm_tokens * model->hidden;
    add_elementwise(sum, batch, NORM_BYTES * values, NORM_BACKWARD_BYTES * values);
    add_elementwise(sum, batch, RESIDUAL_BYTES * values, RESIDUAL_BYTES * values);
    sum->saved_bytes += 2 * values; /* the norm's input; its output is recomputed or saved */
    if (recomputes_cheap_operations(batch))
        add_elementwise(sum, batch, 0, NORM_BYTES * values);
    else
        sum->saved_bytes += saved_input_bytes(batch) * values;
    /* Dropout is fused with the forward residual sum, and saves a mask of one byte a value. */
    if (model->dropout) {
        add_elementwise(sum, batch, 0, 5 * values);
        sum->saved_bytes += values;
    }
}

/* The share of a GEMM that can overlap with its own all-gather or reduce-scatter. The GEMM is cut
 * into tp pieces, all but one of which overlap. That needs peer memory, so one NVLink domain. */
static double overlapped_share(const micro_batch *batch)
{
    bool in_one_domain = batch->calls->mesh->groups[GROUP_TENSOR].domains == 1;
    return job_overlaps(batch->job) && in_one_domain ? 1 - 1.0 / batch->layout->tp : 0;
}

void add_column_parallel_calls(work *sum, const micro_batch *batch, gemm_times gemms)
{
    /* The all-gather can overlap with the input's gradient, and the reduction with the weight's. */
    double gradient_s = gemms.pass_s[BACKWARD] / 2;
    double overlapped_s = job_overlaps(batch->job) ? gradient_s : 0;
    if (batch->layout->sequence_parallel != MODEL_TOGGLE_ON) {
        add_calls(sum, batch, BACKWARD, TP_REDUCE, 1, overlapped_s);
        return;
    }
    add_calls(sum, batch, FORWARD, TP_GATHER, 1, overlapped_share(batch) * gemms.pass_s[FORWARD]);
    /* Only a shard of the input was saved. Gathering it again overlaps even with overlap off. */
    add_calls(sum, batch, BACKWARD, TP_GATHER, 1, gradient_s);
    add_calls(sum, batch, BACKWARD, TP_SCATTER, 1, overlapped_s);
}

void add_row_parallel_calls(work *sum, const micro_batch *batch, gemm_times gemms)
{
    if (batch->layout->sequence_parallel != MODEL_TOGGLE_ON) {
        add_calls(sum, batch, FORWARD, TP_REDUCE, 1, 0);
        return;
    }
    double share = overlapped_share(batch);
    add_calls(sum, batch, FORWARD, TP_SCATTER, 1, share * gemms.pass_s[FORWARD]);
    add_calls(sum, batch, BACKWARD, TP_GATHER, 1, share * gemms.pass_s[BACKWARD] / 2);
}
