/* The work of attention in training. Activations take 2 bytes a value. */
#include "blocks.h"

/* Flash attention's backward pass has five GEMMs to the forward pass's two. */
static const double FLASH_BACKWARD_RATIO = 2.5;

/* The queries, keys and values of multi-head or grouped-query attention. */
static void add_qkv(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    int tp = batch->layout->tp;
    linear qkv = {1, batch->tokens, qkv_projection(model, tp), job_is_fp8(batch->job)};
    add_column_parallel_calls(sum, batch, add_linear(sum, batch, qkv));
    /* The rotary embedding rewrites Q and K. The backward pass concatenates dQ, dK and dV. */
    double heads = heads_on_rank(model, tp) + kv_heads_on_rank(model, tp);
    double qk_values = batch->tokens * heads * model->key_width;
    double qkv_values = batch->tokens * qkv.matrix.outputs;
    add_elementwise(sum, batch, ROTARY_BYTES * qk_values, 4 * qkv_values);
    sum->saved_bytes += 2 * qkv_values;
    if (model->qk_norm) {
        add_elementwise(sum, batch, NORM_BYTES * qk_values, NORM_BACKWARD_BYTES * qk_values);
        sum->saved_bytes += 2 * qk_values;
    }
}

/* Latent attention (MLA) projects down to a latent vector, normalises it, and projects up. */
static void add_latent_qkv(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    int tp = batch->layout->tp;
    bool fp8 = job_is_fp8(batch->job);
    linear down = {1, batch->norm_tokens, latent_down_projection(model), fp8};
    add_linear(sum, batch, down);
    double latents = down.tokens * down.matrix.outputs;
    add_elementwise(sum, batch, NORM_BYTES * latents, NORM_BACKWARD_BYTES * latents);
    sum->saved_bytes += 4 * latents; /* the norm's input and its output */

    work up = {.saved_bytes = 0};
    gemm_times queries =
        add_linear(&up, batch, (linear){1, batch->tokens, query_up_projection(model, tp), fp8});
    add_linear(&up, batch, (linear){1, batch->tokens, kv_up_projection(model, tp), fp8});
    /* Splitting off the rotary parts and joining them on again copies Q, K and V twice. */
    double values =
        batch->tokens * heads_on_rank(model, tp) * (2 * model->key_width + model->value_width);
    for (int copy = 0; copy < 2; copy++)
        add_elementwise(&up, batch, ROTARY_BYTES * values, ROTARY_BYTES * values);
    work_add(sum, &up);
    add_column_parallel_calls(sum, batch, queries);
    if (recomputes_cheap_operations(batch)) {
        work_recompute(sum, &up, 1);
        sum->working_bytes += 2 * values;
    } else {
        sum->saved_bytes += 2 * values;
    }
}

void add_attention_projections(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    add_norm_and_residual(sum, batch);
    if (model->kv_rank)
        add_latent_qkv(sum, batch);
    else
        add_qkv(sum, batch);
    projection matrix = output_projection(model, batch->layout->tp);
    linear output = {1, batch->tokens, matrix, job_is_fp8(batch->job)};
    add_row_parallel_calls(sum, batch, add_linear(sum, batch, output));
    sum->saved_bytes += 2 * batch->tokens * matrix.inputs;
}

/* Ring attention takes the keys in `rounds` pieces, and merges the partial outputs in FP32. */
static void add_flash_attention(work *core, const micro_batch *batch, int kind, int rounds)
{
    const architecture *model = batch->job->model;
    double queries = batch->tokens * heads_on_rank(model, batch->layout->tp);
    double keys = keys_per_query(model, kind, batch->job->settings.seq) / rounds;
    double forward_s = rounds * flash_attention_s(&batch->job->rates, queries, keys,
                                                  model->key_width + model->value_width);
    core->passes[FORWARD].compute_s += forward_s;
    core->passes[BACKWARD].compute_s += FLASH_BACKWARD_RATIO * forward_s;
    double merged_bytes = 6.0 * (rounds - 1) * queries * model->value_width;
    add_elementwise(core, batch, merged_bytes, merged_bytes);
    for (int pass = 0; pass < PASSES; pass++)
        core->passes[pass].launches += 2 * rounds - 1;
    core->saved_bytes += 4 * queries; /* each query's log-sum-exp, in FP32 */
}

/* Unfused attention computes every score, masked or not, and passes it through memory. */
static void add_unfused_attention(work *core, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    const kernel_rates *rates = &batch->job->rates;
    double seq = batch->job->settings.seq;
    double matrices = batch->layout->micro_batch * heads_on_rank(model, batch->layout->tp);
    double queries = seq / batch->layout->cp;
    double qk_s = gemm_s(rates, (gemm){matrices, queries, model->key_width, seq, false, false});
    double pv_s = gemm_s(rates, (gemm){matrices, queries, seq, model->value_width, false, false});
    core->passes[FORWARD].compute_s += qk_s + pv_s;
    core->passes[FORWARD].launches += 2;
    core->passes[BACKWARD].compute_s += qk_s + 3 * pv_s; /* dP is like QK; dQ, dK, dV like PV */
    core->passes[BACKWARD].launches += 4;
    double scores = matrices * queries * seq;
    add_elementwise(core, batch, 4 * scores, 6 * scores); /* the softmax */
    if (model->dropout)
        add_elementwise(core, batch, 5 * scores, 5 * scores);
    double score_bytes = (model->dropout ? 5 : 2) * scores;
    if (batch->layout->recompute == MODEL_RECOMPUTE_SELECTIVE) {
        work_recompute(core, core, 1);
        core->working_bytes += score_bytes;
    } else {
        core->saved_bytes += score_bytes;
        core->score_bytes += score_bytes;
    }
}

/* Only the calls of the layout's own kind of exchange have any bytes. */
static void add_context_exchange(work *core, const micro_batch *batch)
{
    int cp = batch->layout->cp;
    for (int pass = 0; pass < PASSES; pass++) {
        /* A ring's backward pass sends the keys and values, and their gradients too. */
        add_calls(core, batch, pass, CP_RING, (1 + pass) * (cp - 1),
                  core->passes[pass].compute_s * (cp - 1) / cp);
        add_calls(core, batch, pass, CP_QUERIES, 2, 0);
        add_calls(core, batch, pass, CP_KEYS, 2, 0);
        add_calls(core, batch, pass, CP_GATHER, 1, 0); /* only a rank's own keys are saved */
    }
    add_calls(core, batch, BACKWARD, CP_SCATTER, 1, 0);
    /* Each buffer is reordered before and after an all-to-all, and after a gather. */
    const predicted_call *calls = batch->calls->of;
    double bytes = 8.0 * (double)(calls[CP_QUERIES].bytes + calls[CP_KEYS].bytes) +
                   2.0 * (double)calls[CP_GATHER].bytes;
    add_elementwise(core, batch, bytes, bytes);
    core->working_bytes += 2.0 * (double)calls[CP_GATHER].bytes; /* and their gradients */
}

void add_attention_core(work *sum, const micro_batch *batch, int kind)
{
    int cp = batch->layout->cp;
    bool by_ring = batch->layout->cp_exchange == MODEL_CP_EXCHANGE_RING;
    work core = {.saved_bytes = 0};
    if (batch->job->settings.attention == MODEL_ATTENTION_FLASH)
        add_flash_attention(&core, batch, kind, by_ring ? cp : 1);
    else
        add_unfused_attention(&core, batch);
    if (cp > 1)
        add_context_exchange(&core, batch);
    work_add(sum, &core);
}
