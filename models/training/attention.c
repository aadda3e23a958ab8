/* The work of attention in training, and the collectives of context parallelism. */
#include "work.h"

/* Flash attention's backward pass has five GEMMs to the forward pass's two. */
static const double FLASH_BACKWARD_RATIO = 2.5;
/* Linear attention's computes the chunks' states again, and then two gradients for each GEMM. */
static const double LINEAR_BACKWARD_RATIO = 3;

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

    work up = {.saved_bytes = 0};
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

void predict_context_calls(training_step *step)
{
    const architecture *model = step->job->model;
    const model_layout *layout = &step->layout;
    /* One all-to-all carries linear attention's inputs, and one its outputs: this is their mean. */
    predict_call(step, CP_LINEAR, MODEL_ALLTOALL,
                 step->tokens * (linear_input_projection(model, layout->tp).outputs +
                                 linear_output_projection(model, layout->tp).inputs));
    /* The bytes of one head's K and V together. Its Q and output together are as large, and each
     * all-to-all carries one of these four tensors. */
    double pair_bytes = 2 * step->tokens * (model->key_width + model->value_width);
    int kv_heads = kv_heads_on_rank(model, layout->tp);
    if (layout->cp_exchange == MODEL_CP_EXCHANGE_RING) {
        predict_call(step, CP_RING, MODEL_SENDRECV, pair_bytes * kv_heads);
    } else if (layout->cp_exchange == MODEL_CP_EXCHANGE_ALLGATHER) {
        predict_call(step, CP_GATHER, MODEL_ALL_GATHER, pair_bytes * kv_heads * layout->cp);
        predict_call(step, CP_SCATTER, MODEL_REDUCE_SCATTER, pair_bytes * kv_heads * layout->cp);
    } else {
        predict_call(step, CP_QUERIES, MODEL_ALLTOALL, pair_bytes / 2 * model->heads / layout->tp);
        predict_call(step, CP_KEYS, MODEL_ALLTOALL, pair_bytes / 2 * max_int(kv_heads, layout->cp));
    }
}

/* Only the calls of the layout's own kind of exchange have any bytes. */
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

void add_attention(work *sum, const training_step *step, int kind)
{
    add_norm_and_residual(sum, step);
    if (kind & LAYER_LINEAR) {
        add_linear_attention(sum, step);
        return;
    }
    if (step->job->model->kv_rank)
        add_latent_qkv(sum, step);
    else
        add_qkv(sum, step);
    projection output = output_projection(step->job->model, step->layout.tp);
    add_row_parallel_calls(sum, step, add_projection(sum, step, output));
    sum->saved_bytes += 2 * step->tokens * output.inputs;

    work core = {.saved_bytes = 0}; /* softmax(QK^T) V */
    if (step->job->settings.attention == MODEL_ATTENTION_FLASH)
        add_flash_attention(&core, step, kind);
    else
        add_unfused_attention(&core, step);
    if (step->layout.cp > 1)
        add_context_exchange(&core, step);
    work_add(sum, &core);
}
