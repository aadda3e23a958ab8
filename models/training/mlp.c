#include "blocks.h"

/* An expert's rows are padded to whole tiles: half a tile of 128, on average. */
static const double PADDING_ROWS = 64;
/* Small operations in each pass that score, choose, count and sort the tokens. */
static const double ROUTER_OPERATIONS = 16;

/* Returns the two products' windows in `products`. */
static void add_feed_forward(work *sum, const micro_batch *batch, linear up, window products[2])
{
    double width = up.outputs;
    double values = up.batch * up.tokens * width;
    double branches = mlp_matrices(batch->job->model) - 1;
    up.outputs *= branches;
    products[0] = add_linear(sum, batch, up);
    add_stream(sum, batch, 2 * (branches + 1) * values, 2 * (2 * branches + 1) * values);
    products[1] = add_linear(sum, batch, (linear){up.batch, up.tokens, width, up.inputs, up.fp8});
}

static void add_split_mlp(work *sum, const micro_batch *batch, int whole_width)
{
    const architecture *model = batch->job->model;
    double width = (double)whole_width / batch->layout->tp;
    window products[2];
    add_feed_forward(sum, batch,
                     (linear){1, batch->tokens, model->hidden, width, job_is_fp8(batch->job)},
                     products);
    add_tensor_entry(sum, batch, products[0]);
    add_tensor_exit(sum, batch, products[1]);
    sum->saved_bytes +=
        batch->tokens * width * (2 * (mlp_matrices(model) - 1) + kept_input_bytes(batch));
}

void add_dense_mlp(work *sum, const micro_batch *batch)
{
    add_norm_and_residual(sum, batch);
    add_split_mlp(sum, batch, batch->job->model->mlp_width);
}

static void add_experts(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double experts = (double)model->experts / batch->layout->ep;
    linear up = {experts, batch->routed_rows / experts + PADDING_ROWS, model->hidden,
                 model->expert_width, job_is_fp8(batch->job)};
    window products[2];
    add_feed_forward(sum, batch, up, products);
    double values = batch->routed_rows * model->expert_width;
    sum->saved_bytes += kept_input_bytes(batch) * batch->routed_rows * model->hidden +
                        2 * (mlp_matrices(model) - 1) * values;
    if (recomputes_small_operations(batch))
        add_stream(sum, batch, 0, 2 * mlp_matrices(model) * values);
    else
        sum->saved_bytes += kept_input_bytes(batch) * values;
}

/* Rows are sorted by rank and then by expert, and the same on the way back. A fan-out reads its
 * rows where they lie. */
void add_sorting(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double sorted_bytes = 4 * batch->routed_rows * model->hidden;
    int ep = batch->layout->ep;
    bool sorts_twice = ep > 1 && ep < model->experts && !batch->fans_out;
    for (int sort = 0; sort < (sorts_twice ? 4 : 2); sort++)
        add_stream(sum, batch, sorted_bytes, sorted_bytes);
}

/* The host must read the router's counts before it can size the dispatch and the experts' products,
 * so it cannot run ahead of the accelerator there. */
static void add_routing(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double tokens = batch->tokens / batch->layout->tp;
    add_linear(sum, batch, (linear){1, tokens, model->hidden, model->experts, false});
    sum->saved_bytes += 8 * tokens * model->experts;
    add_sorting(sum, batch);
    for (int pass = 0; pass < PASSES; pass++) {
        add_calls(sum, batch, pass, EP_DISPATCH, 1, 0);
        add_calls(sum, batch, pass, EP_COMBINE, 1, 0);
        sum->passes[pass].compute_s += ROUTER_OPERATIONS * batch->job->rates.kernel_s;
        sum->passes[pass].operations += ROUTER_OPERATIONS;
    }
    sum->passes[FORWARD].waited_operations += ROUTER_OPERATIONS;
}

void add_routed_mlp(work *sum, const micro_batch *batch)
{
    add_norm_and_residual(sum, batch);
    add_routing(sum, batch);
    add_experts(sum, batch);
    if (batch->job->model->shared_width) {
        add_split_mlp(sum, batch, batch->job->model->shared_width);
    } else if (batch->layout->sequence_parallel != MODEL_TOGGLE_ON) {
        /* Each rank routed a share of the tokens, and all need every result. */
        for (int pass = 0; pass < PASSES; pass++)
            add_calls(sum, batch, pass, TP_REDUCE, 1, 0);
    }
}
