/* The embedding and the head, both split along the vocabulary. */
#include "blocks.h"

void add_embedding(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double values = batch->tokens * model->hidden;
    double table = (double)model->vocabulary * model->hidden / batch->layout->tp;
    /* Its gradient is a whole table: zeroed, filled in, and added to the FP32 sum. */
    add_stream(sum, batch, 4 * values, 4 * values + 12 * table);
    add_tensor_exit(sum, batch, (window){{0, 0}});
}

void add_head(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double values = batch->outer_tokens * model->hidden;
    add_stream(sum, batch, 4 * values, 6 * values);
    double words = (double)model->vocabulary / batch->layout->tp;
    add_tensor_entry(
        sum, batch,
        add_linear(sum, batch, (linear){1, batch->tokens, model->hidden, words, false}));
    /* The loss widens the logits to FP32 and turns them into probabilities. On the way back it
     * scales those and narrows them. */
    double logits = batch->tokens * words;
    add_stream(sum, batch, 14 * logits, 10 * logits);
    add_calls(sum, batch, FORWARD, TP_LOSS, 3, 0);
    sum->saved_bytes += 4 * values + 4 * logits;
}
