/* The work of the embedding and the head. Tensor parallelism splits both along the vocabulary. */
#include "blocks.h"

void add_embedding(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double values = batch->tokens * model->hidden;
    double table = (double)model->vocabulary * model->hidden / batch->layout->tp;
    /* The gradient is a dense table, which is zeroed, filled in, and added to the FP32 sum. */
    add_elementwise(sum, batch, 4 * values, 4 * values + 12 * table);
    add_row_parallel_calls(sum, batch, (gemm_times){{0, 0}});
}

static void add_logits_and_loss(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double values = batch->norm_tokens * model->hidden;
    add_elementwise(sum, batch, NORM_BYTES * values, NORM_BACKWARD_BYTES * values);
    projection matrix = {model->hidden, (double)model->vocabulary / batch->layout->tp};
    add_column_parallel_calls(sum, batch,
                              add_linear(sum, batch, (linear){1, batch->tokens, matrix, false}));
    /* Cross-entropy casts the logits to FP32 and takes their softmax, with three small all-reduces.
     * Its backward pass scales the probabilities and casts them back. */
    double logits = batch->tokens * matrix.outputs;
    add_elementwise(sum, batch, 14 * logits, 10 * logits);
    add_calls(sum, batch, FORWARD, TP_LOSS, 3, 0);
    sum->saved_bytes += 4 * values + 4 * logits;
}

/* Each depth of multi-token prediction normalises the hidden state and the next token's embedding,
 * projects the two down to one, and ends in the head. Its layer is counted among the stage's. */
void add_head(work *sum, const micro_batch *batch)
{
    add_logits_and_loss(sum, batch);
    if (!batch->job->settings.mtp)
        return;
    work depth = *sum;
    double hidden = batch->job->model->hidden;
    double values = 2 * batch->norm_tokens * hidden;
    add_elementwise(&depth, batch, NORM_BYTES * values, NORM_BACKWARD_BYTES * values);
    linear merge = {
        1, batch->tokens, {2 * hidden, hidden / batch->layout->tp}, job_is_fp8(batch->job)};
    add_column_parallel_calls(&depth, batch, add_linear(&depth, batch, merge));
    for (int i = 0; i < batch->job->settings.mtp; i++)
        work_add(sum, &depth);
}
