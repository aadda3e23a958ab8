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
static double pass_s(const micro_batch *batch, const pass_work *pass, double busy_s)
{
    const training_job *job = batch->job;
    const training_description *tuned = &job->accelerator->training;
    double launches = pass->launches;
    if (job->settings.graphs == MODEL_GRAPHS_PARTIAL)
        launches -= (1 - tuned->graph_launches) * (pass->launches - pass->dynamic_launches);
    return smooth_max(busy_s, launches * launch_s(job));
}

/* Between domains, DeepEP-style kernels keep SMs busy forwarding tokens, which slows the compute
 * beside them. So overlap gains about half as much. */
static const double FORWARDING_SCALE = 0.5;

/* One micro-batch's forward pass runs beside another's backward pass, so each one's dispatch and
 * combine can hide behind the other's compute. Returns the share of their time that stays. */
static double exposed_ep_share(const micro_batch *batch, const work *layer)
{
    double compute_s = 0;
    double traffic_s = 0;
    for (const pass_work *pass = layer->passes; pass < layer->passes + PASSES; pass++) {
        compute_s += pass->compute_s;
        traffic_s += pass->exposed_s[EP_DISPATCH] + pass->exposed_s[EP_COMBINE];
    }
    if (batch->layout->ep_overlap != MODEL_TOGGLE_ON || traffic_s == 0)
        return 1;
    double hidden = batch->job->accelerator->training.ep_overlap_share;
    if (batch->dispatch == MODEL_DISPATCH_FAN_OUT &&
        batch->calls->mesh->groups[GROUP_EXPERT].domains > 1)
        hidden *= FORWARDING_SCALE;
    return 1 - hidden * min(compute_s / traffic_s, 1);
}

static weight_count weights_on_rank(const micro_batch *batch, int kind)
{
    const architecture *model = batch->job->model;
    const model_layout *layout = batch->layout;
    weight_count weights = part_weights(model, kind, layout->tp, layout->ep);
    weights.routed /= layout->etp;
    if (kind == PART_HEAD) /* multi-token prediction's projections */
        weights.dense +=
            2.0 * batch->job->settings.mtp * model->hidden * model->hidden / layout->tp;
    return weights;
}

static void finish_part(part_cost *part, const micro_batch *batch, int kind)
{
    part->weights = weights_on_rank(batch, kind);
    part->hidden_ep_s = 0;
    double ep_share = exposed_ep_share(batch, &part->work);
    for (int pass = 0; pass < PASSES; pass++) {
        pass_work *during = &part->work.passes[pass];
        double unpaired_s = accelerator_s(during);
        during->exposed_s[EP_DISPATCH] *= ep_share;
        during->exposed_s[EP_COMBINE] *= ep_share;
        double busy_s = accelerator_s(during);
        part->pass_s[pass] = pass_s(batch, during, busy_s);
        part->host_s[pass] = part->pass_s[pass] - busy_s;
        if (ep_share < 1)
            part->hidden_ep_s += pass_s(batch, during, unpaired_s) - part->pass_s[pass];
    }
}

/* Where only some layers are recomputed, each stage counts the passes that it repeats. */
static double recomputed_share(const micro_batch *batch)
{
    const model_layout *layout = batch->layout;
    if (layout->recompute == MODEL_RECOMPUTE_SELECTIVE)
        return batch->job->framework->selective_share;
    bool repeats_all = layout->recompute == MODEL_RECOMPUTE_FULL && !layout->recompute_layers;
    return repeats_all ? batch->job->framework->full_share : 0;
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
    work_recompute(layer, layer, recomputed_share(batch));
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
    work projections = {.saved_bytes = 0};
    add_attention_projections(&projections, &costs->batch);
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (memchr(model->kinds, kind, (size_t)model->layers))
            cost_layer(costs, &costs->batch, kind, &projections);
}
