/* The work of a dense MLP or a mixture of experts in training. Activations take 2 bytes a value. */
#include "blocks.h"

/* Each expert's tokens are padded to whole GEMM tiles of 128: half a tile, on average. */
static const double PADDING_TOKENS = 64;
/* The small kernels in each pass that score, choose, count and sort the tokens. */
static const double ROUTER_KERNELS = 16;

typedef struct mlp_times {
    gemm_times up;
    gemm_times down;
} mlp_times;

/* `count` MLPs of this width, each with `tokens` tokens: two GEMMs and the activation between. */
static mlp_times add_mlps(work *sum, const micro_batch *batch, double count, double tokens,
                          double width)
{
    const architecture *model = batch->job->model;
    bool fp8 = job_is_fp8(batch->job);
    double values = count * tokens * width;
    gemm_times up =
        add_linear(sum, batch, (linear){count, tokens, mlp_up_projection(model, width), fp8});
    /* The activation's backward pass reads its inputs and a gradient, and writes theirs. */
    add_elementwise(sum, batch, activation_bytes(model) * values, (model->gated ? 10 : 6) * values);
    linear down = {count, tokens, {width, model->hidden}, fp8};
    return (mlp_times){up, add_linear(sum, batch, down)};
}

static void add_tensor_parallel_mlp(work *sum, const micro_batch *batch, int whole_width)
{
    double width = (double)whole_width / batch->layout->tp;
    mlp_times gemms = add_mlps(sum, batch, 1, batch->tokens, width);
    add_column_parallel_calls(sum, batch, gemms.up);
    add_row_parallel_calls(sum, batch, gemms.down);
    double up_outputs = mlp_up_projection(batch->job->model, width).outputs;
    sum->saved_bytes += batch->tokens * (2 * up_outputs + saved_input_bytes(batch) * width);
}

void add_dense_mlp(work *sum, const micro_batch *batch)
{
    add_norm_and_residual(sum, batch);
    add_tensor_parallel_mlp(sum, batch, batch->job->model->mlp_width);
}

static void add_experts(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double experts = (double)model->experts / batch->layout->ep;
    double tokens = batch->routed_tokens * batch->layout->etp;
    double width = (double)model->expert_width / batch->layout->etp;
    add_mlps(sum, batch, experts, tokens / experts + PADDING_TOKENS, width);
    for (int pass = 0; pass < PASSES; pass++) {
        add_calls(sum, batch, pass, ETP_GATHER, 1, 0);
        add_calls(sum, batch, pass, ETP_SCATTER, 1, 0);
        sum->passes[pass].launches +=
            (1 + pass) * experts * batch->job->accelerator->training.expert_launches;
    }
    sum->saved_bytes += saved_input_bytes(batch) * tokens * model->hidden +
                        2 * tokens * mlp_up_projection(model, width).outputs;
    double activations = tokens * width;
    if (recomputes_cheap_operations(batch))
        add_elementwise(sum, batch, 0, activation_bytes(model) * activations);
    else
        sum->saved_bytes += saved_input_bytes(batch) * activations;
}

/* For an all-to-all, the host reads each expert's count and cuts the buffers to match. A fixed
 * capacity needs no counts, and DeepEP-style kernels keep theirs on the accelerator. */
static double alltoall_launches(const micro_batch *batch)
{
    const training_job *job = batch->job;
    bool reads_counts = batch->layout->ep > 1 && batch->dispatch != MODEL_DISPATCH_FAN_OUT &&
                        job->settings.capacity == 0;
    return reads_counts ? job->accelerator->training.alltoall_launches * job->model->experts : 0;
}

/* Tokens are sorted by rank before an all-to-all and by expert after it, and both sorts are undone
 * on the way back. DeepEP-style dispatch reads tokens in place, and so needs only one of them. */
void add_token_permutation(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double copies = batch->job->accelerator->training.permutation_copies;
    double copied_bytes = 4 * copies * batch->routed_tokens * model->hidden;
    int ep = batch->layout->ep;
    bool sorts_twice = ep > 1 && ep < model->experts && batch->dispatch != MODEL_DISPATCH_FAN_OUT;
    for (int copy = 0; copy < (sorts_twice ? 4 : 2); copy++)
        add_elementwise(sum, batch, copied_bytes, copied_bytes);
    for (int pass = 0; pass < PASSES; pass++)
        sum->passes[pass].launches += alltoall_launches(batch);
}

static void add_routing(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double tokens = batch->tokens / batch->layout->tp;
    add_linear(sum, batch, (linear){1, tokens, {model->hidden, model->experts}, false});
    sum->saved_bytes += 8 * tokens * model->experts; /* logits and probabilities, in FP32 */
    for (int pass = 0; pass < PASSES; pass++) {
        sum->passes[pass].compute_s += ROUTER_KERNELS * batch->job->rates.kernel_s;
        sum->passes[pass].launches += ROUTER_KERNELS;
    }
}

/* Some frameworks move tokens to and from their slots by GEMMs with a one-hot matrix for each
 * sequence. The backward pass has three, since the combine's matrix holds the router's weights. */
static void add_one_hot_gemms(work *sum, const micro_batch *batch)
{
    double sequences = batch->layout->micro_batch;
    gemm one_hot = {sequences,
                    batch->routed_tokens / sequences,
                    batch->tokens / sequences,
                    batch->job->model->hidden,
                    false,
                    false};
    for (int pass = 0; pass < PASSES; pass++)
        sum->passes[pass].compute_s +=
            batch->job->framework->one_hot_share * (2 + pass) * gemm_s(&batch->job->rates, one_hot);
}

/* Dispatch, the experts and combine: all whose sizes depend on the routing. */
static void add_routed_work(work *sum, const micro_batch *batch)
{
    work routed = {.saved_bytes = 0};
    add_token_permutation(&routed, batch);
    if (batch->job->settings.capacity > 0)
        add_one_hot_gemms(&routed, batch);
    add_experts(&routed, batch);
    for (int pass = 0; pass < PASSES; pass++) {
        add_calls(&routed, batch, pass, EP_DISPATCH, 1, 0);
        add_calls(&routed, batch, pass, EP_COMBINE, 1, 0);
        routed.passes[pass].dynamic_launches = routed.passes[pass].launches;
    }
    work_add(sum, &routed);
}

void add_routed_mlp(work *sum, const micro_batch *batch)
{
    add_norm_and_residual(sum, batch);
    add_routing(sum, batch);
    add_routed_work(sum, batch);
    if (batch->job->model->shared_width) {
        add_tensor_parallel_mlp(sum, batch, batch->job->model->shared_width);
    } else if (batch->layout->sequence_parallel != MODEL_TOGGLE_ON) {
        /* Each TP rank routed a share of the tokens, and all of them need every result. */
        for (int pass = 0; pass < PASSES; pass++)
            add_calls(sum, batch, pass, TP_REDUCE, 1, 0);
    }
}
