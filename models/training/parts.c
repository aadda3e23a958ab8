#include "parts.h"

#include "blocks.h"
#include "calls.h"
#include "models/arithmetic.h"

#include <math.h>
#include <string.h>

static double work_s(const pass_work *pass)
{
    double sum_s = pass->compute_s;
    for (int why = 0; why < LAYER_PURPOSES; why++)
        sum_s += pass->exposed_s[why];
    return sum_s;
}

/* (a^4 + b^4)^(1/4) */
static double soft_larger(double a, double b)
{
    return sqrt(sqrt(a * a * a * a + b * b * b * b));
}

/* The host issues work while the accelerator runs it. The queue between them is short and the
 * kernels uneven, so the slower of the two takes over gradually. */
static void finish_part(part_cost *part, const micro_batch *batch, int kind)
{
    const training_job *job = batch->job;
    part->held = part_weights(job->model, kind, batch->layout->tp, batch->layout->ep);
    double operation_s = job->accelerator->training.host_s;
    part->host_s = 0;
    for (int pass = 0; pass < PASSES; pass++) {
        const pass_work *done = &part->done.passes[pass];
        double busy_s = work_s(done);
        part->pass_s[pass] = soft_larger(busy_s, done->operations * operation_s) +
                             done->waited_operations * operation_s;
        part->host_s += part->pass_s[pass] - busy_s;
    }
}

static void cost_layer(part_costs *costs, const micro_batch *batch, int kind,
                       const work *projections)
{
    work *layer = &costs->parts[kind].done;
    *layer = *projections;
    add_attention_core(layer, batch, kind);
    if (kind & LAYER_ROUTED)
        add_routed_mlp(layer, batch);
    else
        add_dense_mlp(layer, batch);
    if (batch->layout->recompute == MODEL_RECOMPUTE_FULL) {
        work_recompute(layer, layer);
        layer->recomputed_bytes = layer->saved_bytes;
        layer->saved_bytes = 2 * batch->outer_tokens * batch->job->model->hidden;
    }
    costs->working_bytes = max(costs->working_bytes, layer->recomputed_bytes);
    finish_part(&costs->parts[kind], batch, kind);
}

static micro_batch batch_of(const training_job *job, const model_layout *layout,
                            const traffic *calls)
{
    double tokens = (double)layout->micro_batch * job->asked.seq / layout->cp;
    bool is_split = layout->sequence_parallel == MODEL_TOGGLE_ON;
    return (micro_batch){job, layout, calls, .tokens = tokens,
                         .outer_tokens = is_split ? tokens / layout->tp : tokens};
}

void parts_cost(const training_job *job, const model_layout *layout, const device_mesh *mesh,
                part_costs *costs)
{
    costs->calls = (traffic){.job = job, .mesh = mesh};
    micro_batch batch = batch_of(job, layout, &costs->calls);
    size_calls(&costs->calls, &batch);
    costs->routed_rows = batch.routed_rows;
    costs->dispatch = batch.fans_out ? MODEL_DISPATCH_FAN_OUT : MODEL_DISPATCH_ALLTOALL;
    memset(costs->parts, 0, sizeof costs->parts);
    add_embedding(&costs->parts[PART_EMBEDDING].done, &batch);
    add_head(&costs->parts[PART_HEAD].done, &batch);
    for (int kind = PART_EMBEDDING; kind < PART_KINDS; kind++)
        finish_part(&costs->parts[kind], &batch, kind);
    parts_cost_again(job, layout, costs);
}

void parts_cost_again(const training_job *job, const model_layout *layout, part_costs *costs)
{
    micro_batch batch = batch_of(job, layout, &costs->calls);
    batch.routed_rows = costs->routed_rows;
    batch.fans_out = costs->dispatch == MODEL_DISPATCH_FAN_OUT;
    costs->working_bytes = 0;

    work projections = {.saved_bytes = 0};
    add_attention_projections(&projections, &batch);
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (memchr(job->model->kinds, kind, (size_t)job->model->layers))
            cost_layer(costs, &batch, kind, &projections);
}
