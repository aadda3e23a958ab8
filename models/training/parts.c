#include "parts.h"

#include "blocks.h"
#include "call_sizes.h"
#include "models/arithmetic.h"

#include <math.h>
#include <string.h>

static double accelerator_s(const pass_work *pass)
{
    double sum_s = pass->compute_s;
    for (int purpose = 0; purpose < LAYER_PURPOSES; purpose++)
        sum_s += pass->exposed_s[purpose];
    return sum_s;
}

/* A smooth maximum: (a^4 + b^4)^(1/4). */
static double smooth_max(double a, double b)
{
    return sqrt(sqrt(a * a * a * a + b * b * b * b));
}

/* The host launches kernels while the accelerator runs earlier ones, so a pass lasts as long as the
 * slower of the two. The queue is short and the kernels are uneven, which blurs the changeover. */
static void finish_part(part_cost *part, const micro_batch *batch, int kind)
{
    const training_job *job = batch->job;
    part->weights = part_weights(job->model, kind, batch->layout->tp, batch->layout->ep);
    double launch_s = job->accelerator->training.host_s;
    part->host_s = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        const pass_work *during = &part->work.passes[pass];
        double busy_s = accelerator_s(during);
        part->pass_s[pass] =
            smooth_max(busy_s, during->launches * launch_s) + during->blocking_launches * launch_s;
        part->host_s += part->pass_s[pass] - busy_s;
    }
}

static void cost_layer(part_costs *costs, const micro_batch *batch, int kind,
                       const work *projections)
{
    work *layer = &costs->parts[kind].work;
    if (kind & LAYER_LINEAR) {
        *layer = (work){.saved_bytes = 0};
        add_linear_attention(layer, batch);
    } else {
        *layer = *projections;
        add_attention_core(layer, batch, kind);
    }
    if (kind & LAYER_ROUTED)
        add_routed_mlp(layer, batch);
    else
        add_dense_mlp(layer, batch);
    if (batch->layout->recompute == MODEL_RECOMPUTE_FULL) {
        work_recompute(layer, layer);
        layer->recomputed_bytes = layer->saved_bytes;
        layer->score_bytes = 0;
        /* Only the layer's input is saved. */
        layer->saved_bytes = 2 * batch->norm_tokens * batch->job->model->hidden;
    }
    costs->recomputed_bytes = max(costs->recomputed_bytes, layer->recomputed_bytes);
    finish_part(&costs->parts[kind], batch, kind);
}

void cost_parts(const training_job *job, const model_layout *layout, const device_mesh *mesh,
                part_costs *costs)
{
    double tokens = (double)layout->micro_batch * job->settings.seq / layout->cp;
    bool is_split = layout->sequence_parallel == MODEL_TOGGLE_ON;
    micro_batch *batch = &costs->batch;
    *batch = (micro_batch){job, layout, &costs->calls, .tokens = tokens,
                           .norm_tokens = is_split ? tokens / layout->tp : tokens};
    costs->calls = (call_table){.job = job, .mesh = mesh};
    size_calls(&costs->calls, batch);
    memset(costs->parts, 0, sizeof costs->parts);
    add_embedding(&costs->parts[PART_EMBEDDING].work, batch);
    add_head(&costs->parts[PART_HEAD].work, batch);
    for (int kind = PART_EMBEDDING; kind < PART_KINDS; kind++)
        finish_part(&costs->parts[kind], batch, kind);
    cost_layers(layout, costs);
}

void cost_layers(const model_layout *layout, part_costs *costs)
{
    const architecture *model = costs->batch.job->model;
    costs->batch.layout = layout;
    costs->recomputed_bytes = 0;
    work projections = {.saved_bytes = 0};
    add_attention_projections(&projections, &costs->batch);
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (memchr(model->kinds, kind, (size_t)model->layers))
            cost_layer(costs, &costs->batch, kind, &projections);
}
