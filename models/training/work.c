/* The work of one micro-batch in each part of a model. Each add_ function adds the forward and
 * backward passes of an operation to `sum`. Activations take 2 bytes a value. */
#include "step.h"

/* Flash attention's backward pass has five GEMMs to the forward pass's two. */
static const double FLASH_BACKWARD_RATIO = 2.5;
/* Linear attention's computes the chunks' states again, and then two gradients for each GEMM. */
static const double LINEAR_BACKWARD_RATIO = 3;
/* Each expert's tokens are padded to whole GEMM tiles of 128: half a tile, on average. */
static const double PADDING_TOKENS = 64;
/* The small kernels in each pass that score, choose, count and sort the tokens. */
static const double ROUTER_KERNELS = 16;

/* `count` linear layers of one shape, such as a rank's experts, each with `tokens` tokens. */
typedef struct linear {
    double count;
    double tokens;
    projection matrix;
    bool fp8;
} linear;

/* The time of a linear layer's GEMMs in each pass, with which collectives may overlap. */
typedef struct gemm_times {
    double pass_s[PASSES];
} gemm_times;

/* ---- Kernels and calls -------------------------------------------------------------------- */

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

static void work_add(work *sum, const work *added)
{
    for (int pass = 0; pass < PASSES; pass++)
        pass_add(&sum->passes[pass], &added->passes[pass], 1);
    sum->wgrad_s += added->wgrad_s;
    sum->score_bytes += added->score_bytes;
    sum->saved_bytes += added->saved_bytes;
    sum->working_bytes += added->working_bytes;
}

/* Repeats this share of the forward pass of `repeated` during the backward pass of `sum`. */
static void work_recompute(work *sum, const work *repeated, double share)
{
    pass_add(&sum->passes[BACKWARD], &repeated->passes[FORWARD], share);
}

static void add_kernels(work *sum, int pass, double launches, double time_s)
{
    sum->passes[pass].launches += launches;
    sum->passes[pass].compute_s += time_s;
}

/* A memory-bound kernel in each pass in which it reads or writes any bytes. */
static void add_elementwise(work *sum, const training_step *step, double forward_bytes,
                            double backward_bytes)
{
    const double bytes[PASSES] = {forward_bytes, backward_bytes};
    double scale = step->job->framework->elementwise_scale;
    for (int pass = 0; pass < PASSES; pass++)
        if (bytes[pass] > 0)
            add_kernels(sum, pass, 1, memory_bound_s(&step->job->rates, scale * bytes[pass]));
}

/* The backward pass reads an input and a gradient, and writes a gradient. */
static void add_norm(work *sum, const training_step *step, double values)
{
    add_elementwise(sum, step, NORM_BYTES * values, 6 * values);
}

/* The forward GEMM and those of its two gradients. The caller counts the saved activations. */
static gemm_times add_linear(work *sum, const training_step *step, linear layer)
{
    const kernel_rates *rates = &step->job->rates;
    double inputs = layer.matrix.inputs;
    double outputs = layer.matrix.outputs;
    gemm forward = {layer.count, layer.tokens, inputs, outputs, layer.fp8, false};
    gemm dgrad = {layer.count, layer.tokens, outputs, inputs, layer.fp8, false};
    gemm wgrad = {layer.count, inputs, layer.tokens, outputs, layer.fp8, true};
    double wgrad_s = gemm_s(rates, wgrad);
    sum->wgrad_s += wgrad_s;
    gemm_times gemms = {{gemm_s(rates, forward), gemm_s(rates, dgrad) + wgrad_s}};
    add_kernels(sum, FORWARD, 1, gemms.pass_s[FORWARD]);
    add_kernels(sum, BACKWARD, 2, gemms.pass_s[BACKWARD]);
    if (layer.fp8) {
        double bytes = step->job->recipe.cast_bytes * layer.count * layer.tokens;
        add_elementwise(sum, step, bytes * inputs, bytes * outputs);
    }
    return gemms;
}

static gemm_times add_projection(work *sum, const training_step *step, projection matrix)
{
    return add_linear(sum, step, (linear){1, step->tokens, matrix, step->job->is_fp8});
}

/* `count` calls in one pass, which can overlap with `compute_s` of compute. A call that the layout
 * does not make adds nothing, so a caller lists those of every kind of TP or CP exchange. */
static void add_calls(work *sum, const training_step *step, int pass, call_purpose purpose,
                      double count, double compute_s)
{
    const training_call *call = &step->calls[purpose];
    if (call->bytes == 0)
        return;
    pass_work *during = &sum->passes[pass];
    during->calls[purpose] += count;
    during->launches += count;
    during->exposed_s[purpose] +=
        exposed_time_s(step->job, cost_times(call->cost, count), compute_s);
}

/* Flash attention saves no scores, so selective recomputation then repeats the norms, the experts'
 * activation function and latent attention's up-projections. */
static bool recomputes_cheap_operations(const training_step *step)
{
    return step->layout.recompute == MODEL_RECOMPUTE_SELECTIVE &&
           step->job->settings.attention == MODEL_ATTENTION_FLASH;
}

static void add_norm_and_residual(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    double values = step->norm_tokens * model->hidden;
    add_norm(sum, step, values);
    add_elementwise(sum, step, RESIDUAL_BYTES * values, RESIDUAL_BYTES * values);
    sum->saved_bytes += 2 * values; /* the norm's input; its output is recomputed or saved */
    if (recomputes_cheap_operations(step))
        add_elementwise(sum, step, 0, NORM_BYTES * values);
    else
        sum->saved_bytes += step->job->recipe.value_bytes * values;
    /* Dropout is fused with the forward residual sum, and saves a mask of one byte a value. */
    if (model->dropout) {
        add_elementwise(sum, step, 0, 5 * values);
        sum->saved_bytes += values;
    }
}

/* The share of a GEMM that can overlap with its own all-gather or reduce-scatter. The GEMM is cut
 * into tp pieces, all but one of which overlap. That needs peer memory, so one NVLink domain. */
static double overlapped_share(const training_step *step)
{
    bool in_one_domain = step->mesh.groups[GROUP_TENSOR].domains == 1;
    return step->job->overlaps && in_one_domain ? 1 - 1.0 / step->layout.tp : 0;
}

static void add_column_parallel_calls(work *sum, const training_step *step, gemm_times gemms)
{
    /* The all-gather can overlap with the input's gradient, and the reduction with the weight's. */
    double gradient_s = gemms.pass_s[BACKWARD] / 2;
    double overlapped_s = step->job->overlaps ? gradient_s : 0;
    add_calls(sum, step, BACKWARD, TP_REDUCE, 1, overlapped_s);
    add_calls(sum, step, FORWARD, TP_GATHER, 1, overlapped_share(step) * gemms.pass_s[FORWARD]);
    /* Only a shard of the input was saved. Gathering it again overlaps even with overlap off. */
    add_calls(sum, step, BACKWARD, TP_GATHER, 1, gradient_s);
    add_calls(sum, step, BACKWARD, TP_SCATTER, 1, overlapped_s);
}

static void add_row_parallel_calls(work *sum, const training_step *step, gemm_times gemms)
{
    double share = overlapped_share(step);
    add_calls(sum, step, FORWARD, TP_REDUCE, 1, 0);
    add_calls(sum, step, FORWARD, TP_SCATTER, 1, share * gemms.pass_s[FORWARD]);
    add_calls(sum, step, BACKWARD, TP_GATHER, 1, share * gemms.pass_s[BACKWARD] / 2);
}

/* ---- Attention ---------------------------------------------------------------------------- */

/* The queries, keys and values of multi-head or grouped-query attention. */
static void add_qkv(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    int tp = step->layout.tp;
    projection qkv = qkv_projection(model, tp);
    add_column_parallel_calls(sum, step, add_projection(sum, step, qkv));
    /* The rotary embedding rewrites Q and K. The backward pass concatenates dQ, dK and dV. */
    double heads = heads_on_rank(model, tp) + kv_heads_on_rank(model, tp);
    double qk_values = step->tokens * heads * model->key_width;
    double qkv_values = step->tokens * qkv.outputs;
    add_elementwise(sum, step, ROTARY_BYTES * qk_values, 4 * qkv_values);
    sum->saved_bytes += 2 * qkv_values;
    if (model->qk_norm) {
        add_norm(sum, step, qk_values);
        sum->saved_bytes += 2 * qk_values;
    }
}

/* Latent attention (MLA) projects down to a latent vector, normalises it, and projects up. */
static void add_latent_qkv(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    int tp = step->layout.tp;
    linear down = {1, step->norm_tokens, latent_down_projection(model), step->job->is_fp8};
    add_linear(sum, step, down);
    double latents = down.tokens * down.matrix.outputs;
    add_norm(sum, step, latents);
    sum->saved_bytes += 4 * latents; /* the norm's input and its output */

    work up = {0};
    gemm_times queries = add_projection(&up, step, query_up_projection(model, tp));
    add_projection(&up, step, kv_up_projection(model, tp));
    /* Splitting off the rotary parts and joining them on again copies Q, K and V twice. */
    double values =
        step->tokens * heads_on_rank(model, tp) * (2 * model->key_width + model->value_width);
    for (int copy = 0; copy < 2; copy++)
        add_elementwise(&up, step, ROTARY_BYTES * values, ROTARY_BYTES * values);
    work_add(sum, &up);
    add_column_parallel_calls(sum, step, queries);
    if (recomputes_cheap_operations(step)) {
        work_recompute(sum, &up, 1);
        sum->working_bytes += 2 * values;
    } else {
        sum->saved_bytes += 2 * values;
    }
}

/* Ring attention takes the keys in `rounds` pieces, and merges the partial outputs in FP32. */
static void add_flash_attention(work *core, const training_step *step, int kind)
{
    const architecture *model = step->job->model;
    int rounds = step->layout.cp_exchange == MODEL_CP_EXCHANGE_RING ? step->layout.cp : 1;
    double queries = step->tokens * heads_on_rank(model, step->layout.tp);
    double keys = keys_per_query(model, kind, step->job->settings.seq) / rounds;
    double forward_s = rounds * flash_attention_s(&step->job->rates, queries, keys,
                                                  model->key_width + model->value_width);
    add_kernels(core, FORWARD, 2 * rounds - 1, forward_s);
    add_kernels(core, BACKWARD, 2 * rounds - 1, FLASH_BACKWARD_RATIO * forward_s);
    double merged_bytes = 6.0 * (rounds - 1) * queries * model->value_width;
    add_elementwise(core, step, merged_bytes, merged_bytes);
    core->saved_bytes += 4 * queries; /* each query's log-sum-exp, in FP32 */
}

/* Unfused attention computes every score, masked or not, and passes it through memory. */
static void add_unfused_attention(work *core, const training_step *step)
{
    const architecture *model = step->job->model;
    const kernel_rates *rates = &step->job->rates;
    double seq = step->job->settings.seq;
    double matrices = step->layout.micro_batch * heads_on_rank(model, step->layout.tp);
    double queries = seq / step->layout.cp;
    double qk_s = gemm_s(rates, (gemm){matrices, queries, model->key_width, seq, false, false});
    double pv_s = gemm_s(rates, (gemm){matrices, queries, seq, model->value_width, false, false});
    add_kernels(core, FORWARD, 2, qk_s + pv_s);
    add_kernels(core, BACKWARD, 4, qk_s + 3 * pv_s); /* dP is like QK; dQ, dK and dV are like PV */
    double scores = matrices * queries * seq;
    add_elementwise(core, step, 4 * scores, 6 * scores); /* the softmax */
    if (model->dropout)
        add_elementwise(core, step, 5 * scores, 5 * scores);
    double score_bytes = (model->dropout ? 5 : 2) * scores;
    if (step->layout.recompute == MODEL_RECOMPUTE_SELECTIVE) {
        work_recompute(core, core, 1);
        core->working_bytes += score_bytes;
    } else {
        core->saved_bytes += score_bytes;
        core->score_bytes += score_bytes;
    }
}

static void add_context_exchange(work *core, const training_step *step)
{
    int cp = step->layout.cp;
    for (int pass = 0; pass < PASSES; pass++) {
        /* A ring's backward pass sends the keys and values, and their gradients too. */
        add_calls(core, step, pass, CP_RING, (1 + pass) * (cp - 1),
                  core->passes[pass].compute_s * (cp - 1) / cp);
        add_calls(core, step, pass, CP_QUERIES, 2, 0);
        add_calls(core, step, pass, CP_KEYS, 2, 0);
        add_calls(core, step, pass, CP_GATHER, 1, 0); /* only a rank's own keys are saved */
    }
    add_calls(core, step, BACKWARD, CP_SCATTER, 1, 0);
    /* Each buffer is reordered before and after an all-to-all, and after a gather. */
    const training_call *calls = step->calls;
    double bytes =
        8 * (calls[CP_QUERIES].bytes + calls[CP_KEYS].bytes) + 2 * calls[CP_GATHER].bytes;
    add_elementwise(core, step, bytes, bytes);
    core->working_bytes += 2 * calls[CP_GATHER].bytes; /* and their gradients */
}

/* The recurrence runs along the whole sequence, so CP ranks always swap tokens for heads. */
static void add_linear_attention(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    int tp = step->layout.tp;
    projection input = linear_input_projection(model, tp);
    projection output = linear_output_projection(model, tp);
    add_column_parallel_calls(sum, step, add_projection(sum, step, input));
    double forward_s = linear_attention_s(&step->job->rates, model, step->tokens, tp);
    for (int pass = 0; pass < PASSES; pass++) {
        double ratio = pass == FORWARD ? 1 : LINEAR_BACKWARD_RATIO;
        add_kernels(sum, pass, ratio * LINEAR_ATTENTION_KERNELS, ratio * forward_s);
        add_calls(sum, step, pass, CP_LINEAR, 2, 0);
    }
    add_row_parallel_calls(sum, step, add_projection(sum, step, output));
    /* The convolution's output, and the recurrence's before it is normalised and gated. */
    sum->saved_bytes += 2 * step->tokens * (linear_qkv_width(model, tp) + output.inputs);
    sum->saved_bytes +=
        step->tokens * (2 * input.outputs + step->job->recipe.value_bytes * output.inputs);
}

/* Softmax attention, with its projections and its collectives. */
static void add_attention(work *sum, const training_step *step, int kind)
{
    if (step->job->model->kv_rank)
        add_latent_qkv(sum, step);
    else
        add_qkv(sum, step);
    projection output = output_projection(step->job->model, step->layout.tp);
    add_row_parallel_calls(sum, step, add_projection(sum, step, output));
    sum->saved_bytes += 2 * step->tokens * output.inputs;

    work core = {0}; /* softmax(QK^T) V */
    if (step->job->settings.attention == MODEL_ATTENTION_FLASH)
        add_flash_attention(&core, step, kind);
    else
        add_unfused_attention(&core, step);
    if (step->layout.cp > 1)
        add_context_exchange(&core, step);
    work_add(sum, &core);
}

/* ---- MLPs and experts --------------------------------------------------------------------- */

/* The backward pass reads the function's inputs and a gradient, and writes their gradients. */
static void add_activation(work *sum, const training_step *step, double values)
{
    const architecture *model = step->job->model;
    add_elementwise(sum, step, activation_bytes(model) * values, (model->gated ? 10 : 6) * values);
}

static void add_dense_mlp(work *sum, const training_step *step, int whole_width)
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

double token_permutation_s(const training_step *step)
{
    work sum = {0};
    add_token_permutation(&sum, step);
    return sum.passes[FORWARD].compute_s + sum.passes[FORWARD].launches * step->job->launch_s;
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
    work routed = {0};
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
        add_calls(&routed, step, pass, ETP_GATHER, 1, 0);
        add_calls(&routed, step, pass, ETP_SCATTER, 1, 0);
        add_calls(&routed, step, pass, EP_DISPATCH, 1, 0);
        add_calls(&routed, step, pass, EP_COMBINE, 1, 0);
        add_kernels(&routed, pass,
                    (1 + pass) * experts * job->accelerator->training.expert_launches, 0);
        routed.passes[pass].dynamic_launches = routed.passes[pass].launches;
    }
    work_add(sum, &routed);
}

/* The router, the routed experts and the shared ones. */
static void add_routed_mlp(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    double tokens = step->tokens / step->layout.tp;
    add_linear(sum, step, (linear){1, tokens, {model->hidden, model->experts}, false});
    sum->saved_bytes += 8 * tokens * model->experts; /* the router's logits and softmax, in FP32 */
    for (int pass = 0; pass < PASSES; pass++) {
        add_kernels(sum, pass, ROUTER_KERNELS, ROUTER_KERNELS * step->job->rates.kernel_s);
        /* Each TP rank routes a share of the tokens, and all of them need every result. */
        if (!model->shared_width)
            add_calls(sum, step, pass, TP_REDUCE, 1, 0);
    }
    add_experts(sum, step);
    if (model->shared_width)
        add_dense_mlp(sum, step, model->shared_width);
}

/* ---- Whole parts -------------------------------------------------------------------------- */

static void add_embedding(work *sum, const training_step *step)
{
    const architecture *model = step->job->model;
    double values = step->tokens * model->hidden;
    /* The gradient is a dense table, which is zeroed, filled in, and added to the FP32 sum. */
    add_elementwise(sum, step, 4 * values, 4 * values + 12 * table_weights(model, step->layout.tp));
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

void add_part(work *sum, const training_step *step, int kind)
{
    if (kind == PART_EMBEDDING) {
        add_embedding(sum, step);
    } else if (kind == PART_HEAD) {
        add_head(sum, step);
    } else {
        add_norm_and_residual(sum, step);
        if (kind & LAYER_LINEAR)
            add_linear_attention(sum, step);
        else
            add_attention(sum, step, kind);
        add_norm_and_residual(sum, step);
        if (kind & LAYER_ROUTED)
            add_routed_mlp(sum, step);
        else
            add_dense_mlp(sum, step, step->job->model->mlp_width);
        work_recompute(sum, sum, recomputation_of(step, 0).in_backward);
    }
}
