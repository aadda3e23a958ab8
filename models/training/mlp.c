/* The work of a dense MLP or a mixture of experts in training, and the collectives of experts. */
#include "work.h"

#include <math.h>

/* Each expert's tokens are padded to whole GEMM tiles of 128: half a tile, on average. */
static const double PADDING_TOKENS = 64;
/* The small kernels in each pass that score, choose, count and sort the tokens. */
static const double ROUTER_KERNELS = 16;

/* The backward pass reads the function's inputs and a gradient, and writes their gradients. */
static void add_activation(work *sum, const training_step *step, double values)
{
    const architecture *model = step->job->model;
    add_elementwise(sum, step, activation_bytes(model) * values, (model->gated ? 10 : 6) * values);
}

static void add_tensor_parallel_mlp(work *sum, const training_step *step, int whole_width)
{
    double width = (double)whole_width / step->layout.tp;
    projection up = mlp_up_projection(step->job->model, width);
    add_column_parallel_calls(sum, step, add_projection(sum, step, up));
    add_activation(sum, step, step->tokens * width);
    add_row_parallel_calls(sum, step, add_projection(sum, step, (projection){width, up.inputs}));
    sum->saved_bytes += step->tokens * (2 * up.outputs + step->job->recipe.value_bytes * width);
}

/* Tokens are sorted by rank before an all-to-all and by expert after it, and both sorts are undone
 * on the way back. DeepEP-style dispatch reads tokens in place, and so needs only one of them. */
static int permutations(const training_step *step)
{
    int ep = step->layout.ep;
    bool sorts_twice =
        ep > 1 && ep < step->job->model->experts && step->dispatch != MODEL_DISPATCH_FAN_OUT;
    return sorts_twice ? 4 : 2;
}

/* The tokens that the experts' buffers hold in each of `layers` layers. A compiled step has fixed
 * shapes, so if it may drop no token they hold the worst case: all EP ranks' tokens come here. */
static double expert_buffer_tokens(const training_step *step, double layers)
{
    const training_job *job = step->job;
    const model_layout *layout = &step->layout;
    double tokens = step->tokens / layout->tp;
    int top_k = job->model->experts_per_token;
    if (job->settings.capacity > 0 || job->settings.imbalance > 0)
        return step->routed_tokens;
    if (job->framework->is_compiled)
        return tokens * layout->ep * min_int(top_k, job->model->experts / layout->ep);
    /* Each layer has its own busiest rank, so the excess averages out over the layers. */
    return tokens * top_k + (step->routed_tokens - tokens * top_k) / sqrt(max(layers, 1));
}

static void add_expert_memory(work *sum, const training_step *step, double width)
{
    const architecture *model = step->job->model;
    int etp = step->layout.etp;
    double tokens = etp * expert_buffer_tokens(step, (double)model->layers / step->layout.pp);
    double up_outputs = mlp_up_projection(model, width).outputs;
    double input_bytes = step->job->recipe.value_bytes;
    /* A trainer that dispatches in FP8 also saves the activation's inputs so (arXiv:2412.19437). */
    double up_bytes = step->job->settings.fp8_dispatch == MODEL_TOGGLE_ON ? input_bytes : 2;
    sum->saved_bytes += tokens * (input_bytes * model->hidden + up_bytes * up_outputs);
    if (recomputes_cheap_operations(step))
        sum->working_bytes += tokens * input_bytes * width;
    else
        sum->saved_bytes += tokens * input_bytes * width;
    /* The backward pass holds each permutation's result, and each of the experts' gradients. */
    double values = (permutations(step) + 1.0) * model->hidden + up_outputs + width;
    sum->working_bytes += 2 * etp * expert_buffer_tokens(step, 1) * values;
}

static void add_token_permutation(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    double copies = step->job->accelerator->training.permutation_copies;
    double copied_bytes = 4 * copies * step->routed_tokens * model->hidden;
    for (int copy = 0; copy < permutations(step); copy++)
        add_elementwise(sum, step, copied_bytes, copied_bytes);
}

/* Some frameworks move tokens to and from their slots by GEMMs with a one-hot matrix for each
 * sequence. The backward pass has three, since the combine's matrix holds the router's weights. */
static void add_one_hot_gemms(work *sum, const training_step *step)
{
    double sequences = step->layout.micro_batch;
    double slots = step->routed_tokens / sequences;
    gemm one_hot = {sequences, slots, step->tokens / sequences, .n = step->job->model->hidden};
    double one_s = step->job->framework->one_hot_share * gemm_s(&step->job->rates, one_hot);
    add_kernels(sum, FORWARD, 0, 2 * one_s);
    add_kernels(sum, BACKWARD, 0, 3 * one_s);
}

/* Dispatch, the experts and combine: all whose sizes depend on the routing. */
static void add_experts(work *sum, const training_step *step)
{
    const training_job *job = step->job;
    work routed = {.saved_bytes = 0};
    add_token_permutation(&routed, step);
    if (job->settings.capacity > 0)
        add_one_hot_gemms(&routed, step);
    double experts = (double)job->model->experts / step->layout.ep;
    double tokens = step->routed_tokens * step->layout.etp;
    double rows = tokens / experts + PADDING_TOKENS;
    double width = (double)job->model->expert_width / step->layout.etp;
    add_linear(&routed, step,
               (linear){experts, rows, mlp_up_projection(job->model, width), job->is_fp8});
    add_activation(&routed, step, experts * rows * width);
    add_linear(&routed, step, (linear){experts, rows, {width, job->model->hidden}, job->is_fp8});
    if (recomputes_cheap_operations(step))
        add_elementwise(&routed, step, 0, activation_bytes(job->model) * tokens * width);
    add_expert_memory(&routed, step, width);
    for (int pass = 0; pass < PASSES; pass++) {
        for (call_purpose purpose = ETP_GATHER; purpose <= EP_COMBINE; purpose++)
            add_calls(&routed, step, pass, purpose, 1, 0);
        add_kernels(&routed, pass,
                    (1 + pass) * experts * job->accelerator->training.expert_launches, 0);
        routed.passes[pass].dynamic_launches = routed.passes[pass].launches;
    }
    work_add(sum, &routed);
}

void add_mlp(work *sum, const training_step *step, int kind)
{
    const architecture *model = step->job->model;
    add_norm_and_residual(sum, step);
    if (!(kind & LAYER_ROUTED)) {
        add_tensor_parallel_mlp(sum, step, model->mlp_width);
        return;
    }
    double tokens = step->tokens / step->layout.tp;
    add_linear(sum, step, (linear){1, tokens, {model->hidden, model->experts}, false});
    sum->saved_bytes += 8 * tokens * model->experts; /* the router's logits and softmax, in FP32 */
    for (int pass = 0; pass < PASSES; pass++) {
        add_kernels(sum, pass, ROUTER_KERNELS, ROUTER_KERNELS * step->job->rates.kernel_s);
        /* Each TP rank routes a share of the tokens, and all of them need every result. */
        if (!model->shared_width && step->layout.sequence_parallel != MODEL_TOGGLE_ON)
            add_calls(sum, step, pass, TP_REDUCE, 1, 0);
    }
    add_experts(sum, step);
    if (model->shared_width)
        add_tensor_parallel_mlp(sum, step, model->shared_width);
}

/* The busiest EP rank's tokens over the mean. A random router gives each rank a Poisson count, and
 * a real one adds a spread that does not shrink with the count. The largest of n counts is about
 * sqrt(2 ln n) standard deviations above the mean. Experts that are cut or padded to a capacity all
 * have the same count. */
static double imbalance_of(const training_job *job, int ep, double mean_tokens)
{
    const model_job *settings = &job->settings;
    if (settings->capacity > 0)
        return 1;
    double spread =
        settings->routing == MODEL_ROUTING_REAL ? job->accelerator->training.router_spread : 0;
    double variance = 1 / mean_tokens + spread * spread;
    return min(settings->imbalance > 0 ? settings->imbalance : 1 + sqrt(2 * log(ep) * variance),
               ep);
}

/* Predicts the dispatch and the combine, in which each rank sends `copies` copies of tokens, top-k
 * for each. Returns their time in a pass, permutations included. */
static double predict_routing(training_step *step, double copies, double skew)
{
    const training_job *job = step->job;
    const mesh_group *group = &step->mesh.groups[GROUP_EXPERT];
    int node_ranks = max_int(job->per_node / group->stride, 1);
    int nodes = group->nodes ? group->nodes : divide_up(group->ranks, node_ranks);
    bool fans_out = step->dispatch == MODEL_DISPATCH_FAN_OUT;
    for (call_purpose purpose = EP_DISPATCH; purpose <= EP_COMBINE; purpose++) {
        model_op op = purpose == EP_DISPATCH ? MODEL_DISPATCH : MODEL_COMBINE;
        model_query query = call_query(step, purpose, op, 0);
        route_tokens(&query, job->model, copies, job->settings.fp8_dispatch == MODEL_TOGGLE_ON);
        query.skew = skew;
        query.kernel = fans_out ? MODEL_KERNEL_THROUGHPUT : MODEL_KERNEL_LIBRARY;
        query.max_nodes = fans_out && !job->on_torus ? max_routed_nodes(job->model, nodes) : 0;
        predict_query(step, purpose, &query);
    }
    work permutation = {.saved_bytes = 0};
    add_token_permutation(&permutation, step);
    return step->calls[EP_DISPATCH].cost.time_s + step->calls[EP_COMBINE].cost.time_s +
           permutation.passes[FORWARD].compute_s +
           permutation.passes[FORWARD].launches * job->launch_s;
}

void predict_expert_calls(training_step *step)
{
    const training_job *job = step->job;
    const model_layout *layout = &step->layout;
    double mean_tokens = step->tokens / layout->tp * job->model->experts_per_token;
    if (job->settings.capacity > 0)
        mean_tokens *= job->settings.capacity;
    double skew = imbalance_of(job, layout->ep, mean_tokens);
    step->routed_tokens = mean_tokens * skew;

    /* Each ETP rank has a slice of its experts, and so needs the tokens that the others received.
     * With no EP, they are gathered before they are copied for their experts. */
    double copies = layout->ep > 1 ? 1 : job->model->experts_per_token;
    double bytes = 2 * step->routed_tokens / copies * layout->etp * job->model->hidden;
    predict_call(step, ETP_GATHER, MODEL_ALL_GATHER, bytes);
    predict_call(step, ETP_SCATTER, MODEL_REDUCE_SCATTER, bytes);

    /* With overlap on, a layout that names no dispatch gets DeepEP-style if that is quicker. */
    double first_s = predict_routing(step, mean_tokens, skew);
    if (layout->dispatch || layout->ep == 1 || !job->overlaps || step->refused)
        return;
    const training_call alltoall[] = {step->calls[EP_DISPATCH], step->calls[EP_COMBINE]};
    step->dispatch = MODEL_DISPATCH_FAN_OUT;
    if (predict_routing(step, mean_tokens, skew) < first_s && !step->refused)
        return;
    step->dispatch = MODEL_DISPATCH_ALLTOALL;
    step->calls[EP_DISPATCH] = alltoall[0];
    step->calls[EP_COMBINE] = alltoall[1];
    step->refused = NULL;
}
