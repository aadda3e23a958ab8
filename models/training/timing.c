/* The time of a training step: its stages' work, the pipeline's bubble and sends, the update. */
#include "step.h"

/* The optimiser's memory traffic for each weight that a rank owns: the gradient's norm, its
 * clipping, Adam, and the cast to 16 bits. */
static const double UPDATE_BYTES[] = {
    [MODEL_OPTIMIZER_STATE_FP32] = 4 + 8 + 28 + 6,
    [MODEL_OPTIMIZER_STATE_BF16] = 2 + 4 + 14,
    [MODEL_OPTIMIZER_STATE_BF16_MOMENTS] = 4 + 8 + 20 + 6,
};

/* How often a rank of the stage runs a pass of this kind of part in a micro-batch. */
static double passes_run(const training_step *step, const pipeline_stage *stage, int kind, int pass)
{
    if (pass != FORWARD || kind >= LAYER_KINDS || stage->parts[kind] == 0)
        return stage->parts[kind];
    return stage->parts[kind] * (1 + recomputation_of(step, stage->layers).in_forward);
}

pipeline_timing time_pipeline(const training_step *step)
{
    const part_cost *parts = step->parts;
    const pipeline_stage *stages = step->split->stages;
    pipeline_timing timing = {.micro_batches = micro_batch_count(step->job, &step->layout),
                              .slowest = stages,
                              .heaviest = stages};
    for (const pipeline_stage *stage = stages; stage < stages + step->split->count; stage++) {
        double time_s = 0;
        for (int kind = 0; kind < PART_KINDS; kind++)
            time_s += passes_run(step, stage, kind, FORWARD) * parts[kind].pass_s[FORWARD] +
                      stage->parts[kind] * parts[kind].pass_s[BACKWARD];
        timing.all_ranks_s += stage->ranks * time_s;
        if (time_s > timing.slowest_s) {
            timing.slowest = stage;
            timing.slowest_s = time_s;
        }
        weight_count weights = stage_weights(step, stage);
        if (weights.dense + weights.routed >
            timing.heaviest_weights.dense + timing.heaviest_weights.routed) {
            timing.heaviest = stage;
            timing.heaviest_weights = weights;
        }
    }
    return timing;
}

double bubble_s(const training_step *step, double delay_s)
{
    const pipeline_timing *timing = &step->timing;
    const model_layout *layout = &step->layout;
    if (layout->pp == 1)
        return 0;
    /* The parts of the slowest stage's passes that a zero-bubble schedule runs apart. */
    double forward_s = 0;
    double wgrad_s = 0;
    double saved_bytes = 0;
    double score_bytes = 0;
    for (int kind = 0; kind < PART_KINDS; kind++) {
        double count = timing->slowest->parts[kind];
        forward_s += count * step->parts[kind].pass_s[FORWARD];
        wgrad_s += count * step->parts[kind].work.wgrad_s;
        saved_bytes += count * step->parts[kind].work.saved_bytes;
        score_bytes += count * step->parts[kind].work.score_bytes;
    }
    bool saves_scores = score_bytes > 0 && layout->recompute != MODEL_RECOMPUTE_FULL;
    double slowest_s = timing->slowest_s + delay_s;
    double others_s = timing->all_ranks_s - timing->slowest_s + (layout->pp - 1) * delay_s;
    pipeline_passes passes = {timing->micro_batches,
                              slowest_s,
                              others_s,
                              .forward_share = (forward_s + delay_s / 2) / slowest_s,
                              .wgrad_share = wgrad_s / slowest_s,
                              .kept_share = saves_scores ? 1 - score_bytes / saved_bytes : 1};
    return schedule_row(layout->schedule)->bubble_s(layout, &passes);
}

/* Adds the compute and the calls of every micro-batch in the slowest stage's parts. */
static void add_parts(training_step *step)
{
    const pipeline_stage *stage = step->timing.slowest;
    for (int kind = 0; kind < PART_KINDS; kind++) {
        const part_cost *part = &step->parts[kind];
        for (int pass = 0; pass < PASSES && stage->parts[kind] > 0; pass++) {
            const pass_work *during = &part->work.passes[pass];
            double runs = step->timing.micro_batches * passes_run(step, stage, kind, pass);
            step->result.host_s += runs * part->host_s[pass];
            step->result.compute_s += runs * during->compute_s;
            for (int purpose = 0; purpose < LAYER_PURPOSES; purpose++) {
                step->calls[purpose].count += runs * during->calls[purpose];
                step->calls[purpose].exposed_s += runs * during->exposed_s[purpose];
            }
        }
    }
    step->result.compute_s += step->result.host_s;
}

/* Adds the sends between stages, and returns the time for which they hold up one micro-batch on one
 * rank if nothing hides them. They overlap with compute only where a rank has other work, as with
 * interleaving or a zero-bubble schedule, and not during warm-up or cool-down. */
static double add_pipeline_calls(training_step *step)
{
    int batches = step->timing.micro_batches;
    const model_layout *layout = &step->layout;
    training_call *calls = step->calls;
    /* Each chunk sends once in each pass. With pp 2, both ranks are ends and so skip one send. */
    double sends = 2 * layout->vp - (layout->pp == 2);
    call_cost sent = cost_times(calls[PP_SEND].cost, sends);
    bool overlaps =
        layout->schedule != MODEL_SCHEDULE_1F1B || (step->job->overlaps && layout->vp > 1);
    double steady_s =
        exposed_time_s(step->job, sent, overlaps ? step->result.compute_s / batches : 0);
    double warm_up_batches = micro_batch_group(step) * (1 - 1.0 / layout->vp);
    double gather_s = sends * calls[PP_GATHER].cost.time_s;
    calls[PP_SEND].count = calls[PP_GATHER].count = sends * batches;
    calls[PP_SEND].exposed_s =
        sent.time_s * warm_up_batches + steady_s * (batches - warm_up_batches);
    calls[PP_GATHER].exposed_s = gather_s * batches;
    /* A V's two ends are on one rank. */
    calls[PP_TIED].count = schedule_row(layout->schedule)->placement != PLACE_IN_V;
    calls[PP_TIED].exposed_s = calls[PP_TIED].count * calls[PP_TIED].cost.time_s;
    return sent.time_s + gather_s;
}

/* While the pipeline fills and drains, a pass has no other beside it to hide its EP traffic.
 * Returns the time that this adds to one micro-batch on one rank. */
static double add_unpaired_passes(training_step *step)
{
    double hidden_s = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        hidden_s += step->timing.slowest->parts[kind] * step->parts[kind].hidden_ep_s;
    if (hidden_s == 0)
        return 0;
    double unpaired = in_flight(step->job, &step->layout, step->layout.pp - 1);
    step->calls[EP_DISPATCH].exposed_s += unpaired * hidden_s / 2;
    step->calls[EP_COMBINE].exposed_s += unpaired * hidden_s / 2;
    return hidden_s;
}

static double optimizer_s(const training_step *step)
{
    weight_count weights = step->timing.heaviest_weights;
    double owned = owned_weights(step, weights);
    bool shards_gradients = is_fsdp(zero_in_effect(step->job, &step->layout));
    double zeroed_gradients = shards_gradients ? owned : weights.dense + weights.routed;
    double update_bytes = UPDATE_BYTES[step->job->settings.optimizer_state];
    return memory_bound_s(&step->job->rates, update_bytes * owned + 4 * zeroed_gradients);
}

void step_time(training_step *step)
{
    const training_job *job = step->job;
    model_step *result = &step->result;
    step->refused = step->refused_in_parts;
    for (training_call *call = step->calls; call < step->calls + PURPOSES; call++)
        call->count = call->exposed_s = 0;
    add_parts(step);
    double delay_s = step->layout.pp > 1 ? add_pipeline_calls(step) : 0;
    delay_s += add_unpaired_passes(step);
    delay_s += add_data_parallel_calls(step);
    result->micro_batches = step->timing.micro_batches;
    result->bubble_s = bubble_s(step, delay_s);
    result->optimizer_s = optimizer_s(step);
    result->compute_s += result->optimizer_s;
    result->step_s = result->compute_s + result->bubble_s;
    for (call_purpose purpose = 0; purpose < PURPOSES; purpose++) {
        const training_call *call = &step->calls[purpose];
        model_dimension dimension = purposes[purpose].dimension;
        result->step_s += call->exposed_s;
        result->exposed_s[dimension] += call->exposed_s;
        result->traffic_s[dimension] += call->count * call->cost.time_s;
        result->sent_bytes[dimension] += call->count * call->cost.sent_bytes;
    }
    result->tokens_per_s = (double)job->settings.global_batch * job->settings.seq / result->step_s;
    result->mfu =
        result->tokens_per_s * job->flops_per_token / (job->settings.gpus * peak_flops_per_s(job));
}
