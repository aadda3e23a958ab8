#include "pipeline.h"

#include "schedules.h"

weight_count stage_weights(const step_inputs *inputs, const pipeline_stage *stage)
{
    const architecture *model = inputs->job->model;
    weight_count sum = {0, 0};
    for (int kind = 0; kind < PART_KINDS; kind++) {
        double held = weight_copies(inputs->split) * stage->parts[kind];
        sum.dense += held * inputs->costs->parts[kind].weights.dense;
        sum.routed += held * inputs->costs->parts[kind].weights.routed;
    }
    /* A tied embedding and head on one rank share their table. */
    if (model->tied && stage->parts[PART_EMBEDDING] && stage->parts[PART_HEAD])
        sum.dense -= (double)model->vocabulary * model->hidden / inputs->layout->tp;
    return sum;
}

double owned_weights(const step_inputs *inputs, weight_count weights)
{
    const mesh_group *groups = inputs->costs->calls.mesh->groups;
    if (inputs->layout->zero == MODEL_ZERO_REPLICATED)
        return weights.dense + weights.routed;
    return (weights.dense / groups[GROUP_DATA].ranks +
            weights.routed / groups[GROUP_EXPERT_DATA].ranks) /
           weight_copies(inputs->split); /* DualPipe's two copies share one optimiser */
}

double dropped_share(const step_inputs *inputs, const pipeline_stage *stage)
{
    const model_layout *layout = inputs->layout;
    if (layout->recompute != MODEL_RECOMPUTE_FULL)
        return layout->recompute == MODEL_RECOMPUTE_SELECTIVE
                   ? inputs->job->framework->selective_share
                   : 0;
    double repeated = (double)layout->recompute_layers * layout->vp;
    return repeated > 0 ? min(repeated / max_int(stage_layers(stage), 1), 1) : 1;
}

/* Divides the slowest stage's passes into the parts that a zero-bubble schedule runs apart. */
static void split_passes(const step_inputs *inputs, pipeline_timing *timing)
{
    double saved_bytes = 0;
    double score_bytes = 0;
    for (int kind = 0; kind < PART_KINDS; kind++) {
        const part_cost *part = &inputs->costs->parts[kind];
        double count = timing->slowest->parts[kind];
        timing->forward_s += count * part->pass_s[FORWARD];
        timing->wgrad_s += count * part->work.wgrad_s;
        saved_bytes += count * part->work.saved_bytes;
        score_bytes += count * part->work.score_bytes;
    }
    bool saves_scores = score_bytes > 0 && inputs->layout->recompute != MODEL_RECOMPUTE_FULL;
    timing->kept_share = saves_scores ? 1 - score_bytes / saved_bytes : 1;
}

double passes_run(const step_inputs *inputs, const pipeline_stage *stage, int kind, int pass)
{
    const model_layout *layout = inputs->layout;
    if (!layout->recompute_layers || layout->recompute != MODEL_RECOMPUTE_FULL || pass != FORWARD ||
        kind >= LAYER_KINDS || stage->parts[kind] == 0)
        return stage->parts[kind];
    return stage->parts[kind] *
           (1 + dropped_share(inputs, stage) * inputs->job->framework->full_share);
}

pipeline_timing time_pipeline(const step_inputs *inputs)
{
    const part_cost *parts = inputs->costs->parts;
    const pipeline_stage *stages = inputs->split->stages;
    pipeline_timing timing = {.micro_batches = micro_batch_count(inputs->job, inputs->layout),
                              .slowest = stages,
                              .heaviest = stages};
    for (const pipeline_stage *stage = stages; stage < stages + inputs->split->count; stage++) {
        double time_s = 0;
        for (int kind = 0; kind < PART_KINDS; kind++)
            time_s += passes_run(inputs, stage, kind, FORWARD) * parts[kind].pass_s[FORWARD] +
                      stage->parts[kind] * parts[kind].pass_s[BACKWARD];
        timing.all_ranks_s += stage->ranks * time_s;
        if (time_s > timing.slowest_s) {
            timing.slowest = stage;
            timing.slowest_s = time_s;
        }
        weight_count weights = stage_weights(inputs, stage);
        if (weights.dense + weights.routed >
            timing.heaviest_weights.dense + timing.heaviest_weights.routed) {
            timing.heaviest = stage;
            timing.heaviest_weights = weights;
        }
    }
    split_passes(inputs, &timing);
    return timing;
}

double bubble_s(const step_inputs *inputs, const pipeline_timing *timing, double delay_s)
{
    const model_layout *layout = inputs->layout;
    if (layout->pp == 1)
        return 0;
    double slowest_s = timing->slowest_s + delay_s;
    pipeline_passes passes = {.micro_batches = timing->micro_batches,
                              .slowest_s = slowest_s,
                              .others_s = timing->all_ranks_s - timing->slowest_s +
                                          (layout->pp - 1) * delay_s,
                              .forward_share = (timing->forward_s + delay_s / 2) / slowest_s,
                              .wgrad_share = timing->wgrad_s / slowest_s,
                              .kept_share = timing->kept_share};
    return schedule_row(layout->schedule)->bubble_s(layout, &passes);
}
