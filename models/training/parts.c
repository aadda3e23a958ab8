/* What a micro-batch costs in each part of a model: each kind of layer, the embedding, the head. */
#include "step.h"

#include <string.h>

static double accelerator_s(const pass_work *pass)
{
    double sum_s = pass->compute_s;
    for (int purpose = 0; purpose < LAYER_PURPOSES; purpose++)
        sum_s += pass->exposed_s[purpose];
    return sum_s;
}

/* The host launches kernels while the accelerator runs earlier ones, so a pass lasts as long as the
 * slower of the two. The queue is short and the kernels are uneven, which blurs the changeover, so
 * this is a smooth maximum: (a^4 + b^4)^(1/4). */
static double pass_s(const training_job *job, const pass_work *pass, double busy_s)
{
    double launches = pass->launches;
    if (job->settings.graphs == MODEL_GRAPHS_PARTIAL)
        launches -=
            (1 - job->accelerator->training.graph_launches) * (launches - pass->dynamic_launches);
    double host_s = launches * job->launch_s;
    return sqrt(sqrt(busy_s * busy_s * busy_s * busy_s + host_s * host_s * host_s * host_s));
}

/* One micro-batch's forward pass runs beside another's backward pass, so each one's dispatch and
 * combine can hide behind the other's compute. Returns the share of their time that stays. */
static double exposed_ep_share(const training_step *step, const work *layer)
{
    double compute_s = 0;
    double traffic_s = 0;
    for (const pass_work *pass = layer->passes; pass < layer->passes + PASSES; pass++) {
        compute_s += pass->compute_s;
        traffic_s += pass->exposed_s[EP_DISPATCH] + pass->exposed_s[EP_COMBINE];
    }
    if (step->layout.ep_overlap != MODEL_TOGGLE_ON || traffic_s == 0)
        return 1;
    const training_description *tuned = &step->job->accelerator->training;
    double hidden = tuned->ep_overlap_share;
    if (step->dispatch == MODEL_DISPATCH_FAN_OUT && step->mesh.groups[GROUP_EXPERT].domains > 1)
        hidden *= tuned->forwarding_scale;
    return 1 - hidden * min(compute_s / traffic_s, 1);
}

static void cost_part(training_step *step, int kind)
{
    const training_job *job = step->job;
    const architecture *model = job->model;
    part_cost *part = &step->parts[kind];
    *part = (part_cost){.weights = part_weights(model, kind, step->layout.tp, step->layout.ep)};
    part->weights.routed /= step->layout.etp;
    if (kind == PART_HEAD) /* multi-token prediction's projections */
        part->weights.dense +=
            2.0 * job->settings.mtp * model->hidden * model->hidden / step->layout.tp;
    add_part(&part->work, step, kind);
    double ep_share = exposed_ep_share(step, &part->work);
    for (int pass = 0; pass < PASSES; pass++) {
        pass_work *during = &part->work.passes[pass];
        double unpaired_s = accelerator_s(during);
        during->exposed_s[EP_DISPATCH] *= ep_share;
        during->exposed_s[EP_COMBINE] *= ep_share;
        double busy_s = accelerator_s(during);
        part->pass_s[pass] = pass_s(job, during, busy_s);
        part->host_s[pass] = part->pass_s[pass] - busy_s;
        if (ep_share < 1)
            part->hidden_ep_s += pass_s(job, during, unpaired_s) - part->pass_s[pass];
    }
}

void cost_layers(training_step *step)
{
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (step->job->model->layers_of[kind])
            cost_part(step, kind);
}

void cost_parts(training_step *step)
{
    predict_part_calls(step);
    memset(step->parts, 0, sizeof step->parts);
    cost_part(step, PART_EMBEDDING);
    cost_part(step, PART_HEAD);
    cost_layers(step);
}
