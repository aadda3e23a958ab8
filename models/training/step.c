#include "step.h"

#include "data_parallel.h"
#include "schedules.h"

#include <string.h>

/* The optimiser's memory traffic for each weight that a rank owns: the gradient's norm, its
 * clipping, Adam, and the cast to 16 bits. */
static const double UPDATE_BYTES[] = {
    [MODEL_OPTIMIZER_STATE_FP32] = 4 + 8 + 28 + 6,
    [MODEL_OPTIMIZER_STATE_BF16] = 2 + 4 + 14,
    [MODEL_OPTIMIZER_STATE_BF16_MOMENTS] = 4 + 8 + 20 + 6,
};

/* Adds the compute and the calls of every micro-batch in the stage's layers, embedding and head. */
static void add_parts(const step_inputs *inputs, const pipeline_stage *stage, model_step *step,
                      collective_totals *totals)
{
    for (int kind = 0; kind < PART_KINDS; kind++) {
        const part_cost *part = &inputs->costs->parts[kind];
        for (int pass = 0; pass < PASSES && stage->parts[kind] > 0; pass++) {
            const pass_work *during = &part->work.passes[pass];
            double runs = step->micro_batches * passes_run(inputs, stage, kind, pass);
            step->host_s += runs * part->host_s[pass];
            step->compute_s += runs * during->compute_s;
            for (int purpose = 0; purpose < LAYER_PURPOSES; purpose++) {
                totals->counts[purpose] += runs * during->calls[purpose];
                totals->exposed_s[purpose] += runs * during->exposed_s[purpose];
            }
        }
    }
    step->compute_s += step->host_s;
}

/* Adds the sends between stages, and returns the time for which they hold up one micro-batch on one
 * rank if nothing hides them. They overlap with compute only where a rank has other work, as with
 * interleaving or a zero-bubble schedule, and only in its steady state: not in warm-up or
 * cool-down. */
static double add_pipeline_calls(const step_inputs *inputs, const model_step *step,
                                 collective_totals *totals)
{
    int batches = step->micro_batches;
    const model_layout *layout = inputs->layout;
    const predicted_call *calls = totals->calls.of;
    if (layout->pp == 1)
        return 0;
    /* Each chunk sends once in each pass. With pp 2, both ranks are ends and so skip one send. */
    double sends = 2 * layout->vp - (layout->pp == 2);
    call_cost sent = cost_times(calls[PP_SEND].cost, sends);
    bool overlaps =
        layout->schedule != MODEL_SCHEDULE_1F1B || (job_overlaps(inputs->job) && layout->vp > 1);
    double steady_s = exposed_time_s(inputs->job, sent, overlaps ? step->compute_s / batches : 0);
    double warm_up_batches = micro_batch_group(inputs) * (1 - 1.0 / layout->vp);
    double gather_s = sends * calls[PP_GATHER].cost.time_s;
    totals->counts[PP_SEND] = totals->counts[PP_GATHER] = sends * batches;
    totals->exposed_s[PP_SEND] =
        sent.time_s * warm_up_batches + steady_s * (batches - warm_up_batches);
    totals->exposed_s[PP_GATHER] = gather_s * batches;
    totals->counts[PP_TIED] = inputs->split->placement != PLACE_IN_V; /* a V's ends share a rank */
    totals->exposed_s[PP_TIED] = total_cost(totals, PP_TIED).time_s;
    return sent.time_s + gather_s;
}

/* While the pipeline fills and drains, a pass has no other beside it to hide its EP traffic.
 * Returns the time that this adds to one micro-batch on one rank. */
static double add_unpaired_passes(const step_inputs *inputs, const pipeline_timing *timing,
                                  collective_totals *totals)
{
    double hidden_s = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        hidden_s += timing->slowest->parts[kind] * inputs->costs->parts[kind].hidden_ep_s;
    if (hidden_s == 0)
        return 0;
    double unpaired = in_flight(inputs->layout, timing->micro_batches, inputs->layout->pp - 1);
    totals->exposed_s[EP_DISPATCH] += unpaired * hidden_s / 2;
    totals->exposed_s[EP_COMBINE] += unpaired * hidden_s / 2;
    return hidden_s;
}

static double optimizer_s(const step_inputs *inputs, weight_count weights)
{
    double owned = owned_weights(inputs, weights);
    model_zero zero = zero_in_effect(inputs->job, inputs->layout);
    bool shards_gradients = zero == MODEL_ZERO_FULL || zero == MODEL_ZERO_GRADIENTS;
    double zeroed_gradients = shards_gradients ? owned : weights.dense + weights.routed;
    double update_bytes = UPDATE_BYTES[inputs->job->settings.optimizer_state];
    return memory_bound_s(&inputs->job->rates, update_bytes * owned + 4 * zeroed_gradients);
}

static void sum_up(const step_inputs *inputs, const collective_totals *totals, model_step *step)
{
    const training_job *job = inputs->job;
    step->step_s = step->compute_s + step->bubble_s;
    for (call_purpose purpose = 0; purpose < PURPOSES; purpose++) {
        model_dimension dimension = purposes[purpose].dimension;
        step->step_s += totals->exposed_s[purpose];
        step->exposed_s[dimension] += totals->exposed_s[purpose];
        step->traffic_s[dimension] += total_cost(totals, purpose).time_s;
        step->sent_bytes[dimension] += total_cost(totals, purpose).sent_bytes;
    }
    step->tokens_per_s = (double)job->settings.global_batch * job->settings.seq / step->step_s;
    step->mfu = step->tokens_per_s * job->flops_per_token /
                (job->settings.gpus * peak_flops_per_s(job->accelerator, job->settings.precision));
}

void step_time(const step_inputs *inputs, const pipeline_timing *timing, model_step *step,
               collective_totals *totals)
{
    totals->calls = inputs->costs->calls;
    memset(totals->counts, 0, sizeof totals->counts);
    memset(totals->exposed_s, 0, sizeof totals->exposed_s);
    step->micro_batches = timing->micro_batches;
    add_parts(inputs, timing->slowest, step, totals);
    double delay_s = add_pipeline_calls(inputs, step, totals);
    delay_s += add_unpaired_passes(inputs, timing, totals);
    delay_s += add_data_parallel_calls(inputs, timing, step, totals);
    step->bubble_s = bubble_s(inputs, timing, delay_s);
    step->optimizer_s = optimizer_s(inputs, timing->heaviest_weights);
    step->compute_s += step->optimizer_s;
    sum_up(inputs, totals, step);
}
