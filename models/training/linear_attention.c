/* The work of a linear-attention layer in training. Activations take 2 bytes a value. */
#include "blocks.h"

/* The backward pass computes the chunks' states again, and then two gradients for each GEMM. */
static const double BACKWARD_RATIO = 3;

/* The recurrence runs along the whole sequence, so CP ranks always swap tokens for heads. */
static void add_recurrence(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    int tp = batch->layout->tp;
    double forward_s = linear_attention_s(&batch->job->rates, model, batch->tokens, tp);
    for (int pass = 0; pass < PASSES; pass++) {
        double ratio = pass == FORWARD ? 1 : BACKWARD_RATIO;
        sum->passes[pass].compute_s += ratio * forward_s;
        sum->passes[pass].launches += ratio * LINEAR_ATTENTION_KERNELS;
        add_calls(sum, batch, pass, CP_LINEAR, 2, 0);
    }
    /* The convolution's output, and the recurrence's before it is normalised and gated. */
    double values = linear_qkv_width(model, tp) + linear_output_projection(model, tp).inputs;
    sum->saved_bytes += 2 * batch->tokens * values;
}

void add_linear_attention(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    int tp = batch->layout->tp;
    bool fp8 = job_is_fp8(batch->job);
    linear input = {1, batch->tokens, linear_input_projection(model, tp), fp8};
    linear output = {1, batch->tokens, linear_output_projection(model, tp), fp8};
    add_norm_and_residual(sum, batch);
    add_column_parallel_calls(sum, batch, add_linear(sum, batch, input));
    add_recurrence(sum, batch);
    add_row_parallel_calls(sum, batch, add_linear(sum, batch, output));
    sum->saved_bytes += batch->tokens * (2 * input.matrix.outputs +
                                         saved_input_bytes(batch) * output.matrix.inputs);
}
