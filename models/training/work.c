#include "work.h"

static void pass_add(pass_work *sum, const pass_work *added)
{
    sum->compute_s += added->compute_s;
    sum->operations += added->operations;
    sum->waited_operations += added->waited_operations;
    for (int why = 0; why < LAYER_PURPOSES; why++) {
        sum->calls[why] += added->calls[why];
        sum->exposed_s[why] += added->exposed_s[why];
    }
}

void work_add(work *sum, const work *more_work)
{
    for (int pass = 0; pass < PASSES; pass++)
        pass_add(&sum->passes[pass], &more_work->passes[pass]);
    sum->saved_bytes += more_work->saved_bytes;
    sum->recomputed_bytes += more_work->recomputed_bytes;
}

void work_recompute(work *sum, const work *again)
{
    pass_add(&sum->passes[BACKWARD], &again->passes[FORWARD]);
}

void add_stream(work *sum, const micro_batch *batch, double forward_bytes, double backward_bytes)
{
    const double bytes[PASSES] = {forward_bytes, backward_bytes};
    for (int pass = 0; pass < PASSES; pass++) {
        if (bytes[pass] > 0) {
            sum->passes[pass].compute_s += stream_s(&batch->job->rates, bytes[pass]);
            sum->passes[pass].operations++;
        }
    }
}

window add_linear(work *sum, const micro_batch *batch, linear shape)
{
    const kernel_rates *rates = &batch->job->rates;
    matmul output = {shape.batch, shape.tokens, shape.inputs, shape.outputs, shape.fp8, false};
    matmul to_input = {shape.batch, shape.tokens, shape.outputs, shape.inputs, shape.fp8, false};
    matmul to_weight = {shape.batch, shape.inputs, shape.tokens, shape.outputs, shape.fp8, true};
    window product = {
        {matmul_s(rates, output), matmul_s(rates, to_input) + matmul_s(rates, to_weight)}};
    for (int pass = 0; pass < PASSES; pass++) {
        sum->passes[pass].compute_s += product.pass_s[pass];
        sum->passes[pass].operations += 1 + pass;
    }
    if (shape.fp8) { /* 16 bits are read, and 8 written twice: as they are, and transposed */
        double rows = shape.batch * shape.tokens;
        add_stream(sum, batch, 4 * rows * shape.inputs, 4 * rows * shape.outputs);
    }
    return product;
}

void add_calls(work *sum, const micro_batch *batch, int pass, purpose why, double count,
               double window_s)
{
    const transfer *one = &batch->calls->transfers[why];
    if (!one->bytes)
        return;
    pass_work *during = &sum->passes[pass];
    during->calls[why] += count;
    during->operations += count;
    during->exposed_s[why] += exposed_beside(batch->job, load_times(one->each, count), window_s);
}

void add_norm_and_residual(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double values = batch->outer_tokens * model->hidden;
    add_stream(sum, batch, 4 * values, 6 * values);
    add_stream(sum, batch, 6 * values, 6 * values);
    sum->saved_bytes += 2 * values;
    if (recomputes_small_operations(batch))
        add_stream(sum, batch, 0, 4 * values);
    else
        sum->saved_bytes += kept_input_bytes(batch) * values;
    if (model->dropout) {
        add_stream(sum, batch, 0, 5 * values);
        sum->saved_bytes += values;
    }
}

/* A product is cut into tp pieces, and the first has nothing to wait for. The pieces are written
 * straight into the peers' memory, which needs one scale-up domain. */
static double pipelined_share(const micro_batch *batch)
{
    bool is_local = batch->calls->mesh->groups[GROUP_TENSOR].domains == 1;
    return job_overlaps(batch->job) && is_local ? 1 - 1.0 / batch->layout->tp : 0;
}

void add_tensor_entry(work *sum, const micro_batch *batch, window product)
{
    /* Each of the backward pass's calls is independent of one of its two products. */
    double gradient_s = product.pass_s[BACKWARD] / 2;
    double if_asked_s = job_overlaps(batch->job) ? gradient_s : 0;
    if (batch->layout->sequence_parallel != MODEL_TOGGLE_ON) {
        add_calls(sum, batch, BACKWARD, TP_REDUCE, 1, if_asked_s);
        return;
    }
    add_calls(sum, batch, FORWARD, TP_GATHER, 1, pipelined_share(batch) * product.pass_s[FORWARD]);
    add_calls(sum, batch, BACKWARD, TP_GATHER, 1, gradient_s); /* the input was kept in shards */
    add_calls(sum, batch, BACKWARD, TP_SCATTER, 1, if_asked_s);
}

void add_tensor_exit(work *sum, const micro_batch *batch, window product)
{
    if (batch->layout->sequence_parallel != MODEL_TOGGLE_ON) {
        add_calls(sum, batch, FORWARD, TP_REDUCE, 1, 0);
        return;
    }
    double share = pipelined_share(batch);
    add_calls(sum, batch, FORWARD, TP_SCATTER, 1, share * product.pass_s[FORWARD]);
    add_calls(sum, batch, BACKWARD, TP_GATHER, 1, share * product.pass_s[BACKWARD] / 2);
}
