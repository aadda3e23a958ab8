/* The work of a dense MLP or a mixture of experts in training. Activations take 2 bytes a value. */
#include "blocks.h"

#include "models/arithmetic.h"

#include <math.h>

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
    if (recomputes_cheap_operations(batch))
        add_elementwise(sum, batch, 0, activation_bytes(model) * tokens * width);
}

/* Tokens are sorted by rank before an all-to-all and by expert after it, and both sorts are undone
 * on the way back. DeepEP-style dispatch reads tokens in place, and so needs only one of them. */
static int permutations(const micro_batch *batch)
{
    int ep = batch->layout->ep;
    bool sorts_twice =
        ep > 1 && ep < batch->job->model->experts && batch->dispatch != MODEL_DISPATCH_FAN_OUT;
    return sorts_twice ? 4 : 2;
}

/* The tokens that the experts' buffers hold in each of `layers` layers. A compiled step has fixed
 * shapes, so if it may drop no token they hold the worst case: all EP ranks' tokens come here. */
static double expert_buffer_tokens(const micro_batch *batch, double layers)
{
    const training_job *job = batch->job;
    const model_layout *layout = batch->layout;
    double tokens = batch->tokens / layout->tp;
    int top_k = job->model->experts_per_token;
    if (job->settings.capacity > 0 || job->settings.imbalance > 0)
        return batch->routed_tokens;
    if (job->framework->is_compiled)
        return tokens * layout->ep * min_int(top_k, job->model->experts / layout->ep);
    /* Each layer has its own busiest rank, so the excess averages out over the layers. */
    return tokens * top_k + (batch->routed_tokens - tokens * top_k) / sqrt(max(layers, 1));
}

static void add_expert_memory(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    int etp = batch->layout->etp;
    double tokens = etp * expert_buffer_tokens(batch, (double)model->layers / batch->layout->pp);
    double width = (double)model->expert_width / etp;
    double up_outputs = mlp_up_projection(model, width).outputs;
    double input_bytes = saved_input_bytes(batch);
    /* A trainer that dispatches in FP8 also saves the activation's inputs so (arXiv:2412.19437). */
    double up_bytes = batch->job->settings.fp8_dispatch == MODEL_TOGGLE_ON ? input_bytes : 2;
    sum->saved_bytes += tokens * (input_bytes * model->hidden + up_bytes * up_outputs);
    if (recomputes_cheap_operations(batch))
        sum->working_bytes += tokens * input_bytes * width;
    else
        sum->saved_bytes += tokens * input_bytes * width;
    /* The backward pass holds each permutation's result, and each of the experts' gradients. */
    double values = (permutations(batch) + 1.0) * model->hidden + up_outputs + width;
    sum->working_bytes += 2 * etp * expert_buffer_tokens(batch, 1) * values;
}

void add_token_permutation(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double copies = batch->job->accelerator->training.permutation_copies;
    double copied_bytes = 4 * copies * batch->routed_tokens * model->hidden;
    for (int copy = 0; copy < permutations(batch); copy++)
        add_elementwise(sum, batch, copied_bytes, copied_bytes);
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
    add_expert_memory(&routed, batch);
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
