#include "blocks.h"

/* Flash attention's backward pass has five products to the forward pass's two. */
static const double FLASH_BACKWARD_RATIO = 2.5;

static double heads_on_rank(const micro_batch *batch)
{
    return (double)batch->job->model->heads / batch->layout->tp;
}

static void add_grouped_inputs(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    double kv_heads = kv_heads_on_rank(model, batch->layout->tp);
    double rotated = (heads_on_rank(batch) + kv_heads) * model->key_width;
    double width = rotated + kv_heads * model->value_width;
    linear inputs = {1, batch->tokens, model->hidden, width, job_is_fp8(batch->job)};
    add_tensor_entry(sum, batch, add_linear(sum, batch, inputs));
    /* Queries and keys are rotated or laid out anew, and their gradients are joined again. */
    add_stream(sum, batch, 4 * batch->tokens * rotated, 4 * batch->tokens * width);
    sum->saved_bytes += 2 * batch->tokens * width;
    if (model->qk_norm) {
        add_stream(sum, batch, 4 * batch->tokens * rotated, 6 * batch->tokens * rotated);
        sum->saved_bytes += 2 * batch->tokens * rotated;
    }
}

static void add_latent_inputs(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    bool fp8 = job_is_fp8(batch->job);
    double heads = heads_on_rank(batch);
    double latent = model->query_rank + model->kv_rank + model->rotary_width;
    add_linear(sum, batch, (linear){1, batch->outer_tokens, model->hidden, latent, fp8});
    add_stream(sum, batch, 4 * batch->outer_tokens * latent, 6 * batch->outer_tokens * latent);
    sum->saved_bytes += 4 * batch->outer_tokens * latent;

    work expansion = {.saved_bytes = 0};
    linear queries = {1, batch->tokens, model->query_rank ? model->query_rank : model->hidden,
                      heads * model->key_width, fp8};
    linear keys = {1, batch->tokens, model->kv_rank,
                   heads * (model->key_width - model->rotary_width + model->value_width), fp8};
    window product = add_linear(&expansion, batch, queries);
    add_linear(&expansion, batch, keys);
    /* The rotary parts are split off, rotated and joined on again: two passes over each. */
    double values = batch->tokens * heads * (2 * model->key_width + model->value_width);
    for (int copy = 0; copy < 2; copy++)
        add_stream(&expansion, batch, 4 * values, 4 * values);
    work_add(sum, &expansion);
    add_tensor_entry(sum, batch, product);
    if (recomputes_small_operations(batch)) {
        work_recompute(sum, &expansion);
        sum->recomputed_bytes += 2 * values;
    } else {
        sum->saved_bytes += 2 * values;
    }
}

void add_attention_projections(work *sum, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    add_norm_and_residual(sum, batch);
    if (model->kv_rank)
        add_latent_inputs(sum, batch);
    else
        add_grouped_inputs(sum, batch);
    double width = heads_on_rank(batch) * model->value_width;
    linear output = {1, batch->tokens, width, model->hidden, job_is_fp8(batch->job)};
    add_tensor_exit(sum, batch, add_linear(sum, batch, output));
    sum->saved_bytes += 2 * batch->tokens * width;
}

/* A ring attends to the keys in `rounds` pieces, and merges the results in FP32. */
static void add_flash(work *core, const micro_batch *batch, int kind, int rounds)
{
    const architecture *model = batch->job->model;
    double queries = batch->tokens * heads_on_rank(batch);
    double keys = keys_seen(model, kind, batch->job->asked.seq) / rounds;
    double forward_s = rounds * flash_attention_s(&batch->job->rates, queries, keys,
                                                  model->key_width + model->value_width);
    core->passes[FORWARD].compute_s += forward_s;
    core->passes[BACKWARD].compute_s += FLASH_BACKWARD_RATIO * forward_s;
    double merged_bytes = 6.0 * (rounds - 1) * queries * model->value_width;
    add_stream(core, batch, merged_bytes, merged_bytes);
    for (int pass = 0; pass < PASSES; pass++)
        core->passes[pass].operations += 2 * rounds - 1;
    core->saved_bytes += 4 * queries;
}

/* Every score is computed, masked or not, and goes through memory between the kernels. */
static void add_plain(work *core, const micro_batch *batch)
{
    const architecture *model = batch->job->model;
    const kernel_rates *rates = &batch->job->rates;
    double seq = batch->job->asked.seq;
    double matrices = batch->layout->micro_batch * heads_on_rank(batch);
    double rows = seq / batch->layout->cp;
    matmul to_scores = {matrices, rows, model->key_width, seq, false, false};
    matmul from_scores = {matrices, rows, seq, model->value_width, false, false};
    double to_s = matmul_s(rates, to_scores);
    double from_s = matmul_s(rates, from_scores);
    core->passes[FORWARD].compute_s += to_s + from_s;
    core->passes[FORWARD].operations += 2;
    core->passes[BACKWARD].compute_s += to_s + 3 * from_s;
    core->passes[BACKWARD].operations += 4;
    double scores = matrices * rows * seq;
    add_stream(core, batch, 4 * scores, 6 * scores);
    if (model->dropout)
        add_stream(core, batch, 5 * scores, 5 * scores);
    double kept_bytes = (model->dropout ? 5 : 2) * scores;
    if (batch->layout->recompute == MODEL_RECOMPUTE_SELECTIVE) {
        work_recompute(core, core);
        core->recomputed_bytes += kept_bytes;
    } else {
        core->saved_bytes += kept_bytes;
    }
}

void add_attention_core(work *sum, const micro_batch *batch, int kind)
{
    int cp = batch->layout->cp;
    bool by_ring = batch->layout->cp_exchange == MODEL_CP_EXCHANGE_RING;
    work core = {.saved_bytes = 0};
    if (batch->job->asked.attention == MODEL_ATTENTION_FLASH)
        add_flash(&core, batch, kind, by_ring ? cp : 1);
    else
        add_plain(&core, batch);
    for (int pass = 0; pass < PASSES && cp > 1; pass++) {
        if (by_ring) { /* on the way back, their gradients travel with them */
            add_calls(&core, batch, pass, CP_RING, (1 + pass) * (cp - 1),
                      core.passes[pass].compute_s * (cp - 1) / cp);
        } else {
            add_calls(&core, batch, pass, CP_QUERIES, 2, 0);
            add_calls(&core, batch, pass, CP_KEYS, 2, 0);
        }
    }
    if (cp > 1 && !by_ring) { /* each is reordered before and after it is sent */
        const transfer *transfers = batch->calls->transfers;
        double bytes = 8.0 * (double)(transfers[CP_QUERIES].bytes + transfers[CP_KEYS].bytes);
        add_stream(&core, batch, bytes, bytes);
    }
    work_add(sum, &core);
}
