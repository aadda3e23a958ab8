#include "data_parallel.h"

#include <math.h>

/* Megatron-LM's gradient buckets hold max(40 million, 1 million x DP ranks) weights. */
static const double MIN_BUCKET_WEIGHTS = 40e6;
static const double BUCKET_WEIGHTS_PER_RANK = 1e6;

/* The time in one pass of a micro-batch with which DP calls can overlap. That leaves out the TP, CP
 * and EP calls that use the same links: the network if DP crosses it, and NVLink if DP does not. */
static double overlappable_s(const step_inputs *inputs, const pipeline_stage *stage, int pass)
{
    const call_table *calls = &inputs->costs->calls;
    const mesh_group *groups = calls->mesh->groups;
    bool leaves_domain = groups[GROUP_DATA].domains > 1 || groups[GROUP_EXPERT_DATA].domains > 1;
    double sum_s = 0;
    for (int kind = 0; kind < PART_KINDS; kind++) {
        if (!stage->parts[kind])
            continue;
        const part_cost *part = &inputs->costs->parts[kind];
        double free_s = part->pass_s[pass];
        for (call_purpose purpose = 0; purpose < LAYER_PURPOSES; purpose++)
            if ((groups[purposes[purpose].group].domains > 1) == leaves_domain)
                free_s -= part->work.passes[pass].calls[purpose] * calls->of[purpose].cost.time_s;
        sum_s += stage->parts[kind] * max(free_s, 0);
    }
    return sum_s;
}

/* Predicts the all-gather of some weights and the reduction of their gradients, each made in
 * `pieces` calls. `gather` is DP_WEIGHTS or DP_EXPERT_WEIGHTS. */
static void size_data_calls(const step_inputs *inputs, call_purpose gather, double weights,
                            double pieces, collective_totals *totals)
{
    model_zero zero = inputs->layout->zero;
    call_purpose reduce = gather == DP_WEIGHTS ? DP_GRADIENTS : DP_EXPERT_GRADIENTS;
    int weight_bytes = job_is_fp8(inputs->job) ? 1 : 2;
    int gradient_bytes = zero == MODEL_ZERO_FULL ? 2 : 4;
    if (weights == 0)
        return;
    if (zero != MODEL_ZERO_REPLICATED)
        predict_call(&totals->calls, gather, MODEL_ALL_GATHER, weight_bytes * weights / pieces);
    predict_call(&totals->calls, reduce,
                 zero == MODEL_ZERO_REPLICATED ? MODEL_ALL_REDUCE : MODEL_REDUCE_SCATTER,
                 gradient_bytes * weights / pieces);
    totals->counts[gather] = totals->counts[reduce] = pieces;
}

/* The exposed time of calls that overlap with compute layer by layer. One layer's worth never does:
 * the first all-gather, or the last reduction. */
static double exposed_by_layer(const training_job *job, call_cost calls, double compute_s,
                               int layers)
{
    if (!job_overlaps(job))
        return calls.time_s;
    double overlapped = 1 - 1.0 / max_int(layers, 1);
    return calls.time_s * (1 - overlapped) +
           exposed_time_s(job, cost_times(calls, overlapped), compute_s * overlapped);
}

static double bucket_count(const step_inputs *inputs, group_kind group, double weights)
{
    double bucket = max(MIN_BUCKET_WEIGHTS,
                        BUCKET_WEIGHTS_PER_RANK * inputs->costs->calls.mesh->groups[group].ranks);
    return job_overlaps(inputs->job) ? ceil(weights / bucket) : 1;
}

/* `dense` is DP_WEIGHTS or DP_GRADIENTS. */
static call_purpose for_experts(call_purpose dense)
{
    return dense == DP_WEIGHTS ? DP_EXPERT_WEIGHTS : DP_EXPERT_GRADIENTS;
}

static call_cost dense_and_expert_cost(const collective_totals *totals, call_purpose dense)
{
    return cost_sum(total_cost(totals, dense), total_cost(totals, for_experts(dense)));
}

/* Divides `exposed_s` between the dense weights' calls and the experts', in proportion to time. */
static void share_exposure(collective_totals *totals, call_purpose dense, double exposed_s)
{
    double traffic_s = dense_and_expert_cost(totals, dense).time_s;
    if (traffic_s == 0)
        return;
    call_purpose routed = for_experts(dense);
    totals->exposed_s[dense] = exposed_s * total_cost(totals, dense).time_s / traffic_s;
    totals->exposed_s[routed] = exposed_s * total_cost(totals, routed).time_s / traffic_s;
}

/* Weights are gathered during a step's first forward pass, and gradients are reduced during its
 * last backward pass. Interleaving spreads both over a group of micro-batches. */
void add_ddp_calls(const step_inputs *inputs, const pipeline_timing *timing,
                   collective_totals *totals)
{
    weight_count weights = timing->heaviest_weights;
    size_data_calls(inputs, DP_WEIGHTS, weights.dense,
                    bucket_count(inputs, GROUP_DATA, weights.dense), totals);
    size_data_calls(inputs, DP_EXPERT_WEIGHTS, weights.routed,
                    bucket_count(inputs, GROUP_EXPERT_DATA, weights.routed), totals);
    int vp = inputs->layout->vp;
    /* How many passes of a whole micro-batch the calls can overlap with. */
    double passes = (1 + (vp - 1.0) * micro_batch_group(inputs)) / vp;
    for (int pass = 0; pass < PASSES; pass++) {
        call_purpose dense = pass == FORWARD ? DP_WEIGHTS : DP_GRADIENTS;
        share_exposure(totals, dense,
                       exposed_by_layer(inputs->job, dense_and_expert_cost(totals, dense),
                                        passes * overlappable_s(inputs, timing->heaviest, pass),
                                        stage_layers(timing->heaviest)));
    }
}

/* FSDP copies weights out of its all-gather buffers, and gradients into its reduce-scatter ones. */
static double copying_s(const step_inputs *inputs, weight_count weights)
{
    const mesh_group *groups = inputs->costs->calls.mesh->groups;
    double sharded = (groups[GROUP_DATA].ranks > 1 ? weights.dense : 0) +
                     (groups[GROUP_EXPERT_DATA].ranks > 1 ? weights.routed : 0);
    double copies = inputs->job->accelerator->training.sharding_copies;
    return 4 * copies * sharded * inputs->job->rates.s_per_byte;
}

/* Each layer is gathered for the forward pass and again for the backward pass, and its gradients
 * are reduce-scattered. An interleaved chunk does this once for each group of micro-batches. */
double add_fsdp_calls(const step_inputs *inputs, const pipeline_timing *timing, model_step *step,
                      collective_totals *totals)
{
    const double *parts = timing->heaviest->parts;
    int fsdp_units = stage_layers(timing->heaviest) + (parts[PART_EMBEDDING] || parts[PART_HEAD]);
    size_data_calls(inputs, DP_WEIGHTS, timing->heaviest_weights.dense, fsdp_units, totals);
    size_data_calls(inputs, DP_EXPERT_WEIGHTS, timing->heaviest_weights.routed,
                    stage_routed_layers(timing->heaviest), totals);
    call_cost gathers = dense_and_expert_cost(totals, DP_WEIGHTS);
    call_cost reductions = dense_and_expert_cost(totals, DP_GRADIENTS);
    if (gathers.time_s == 0)
        return 0;

    int groups = divide_up(timing->micro_batches, micro_batch_group(inputs));
    double group_size = (double)timing->micro_batches / groups;
    const call_cost calls[PASSES] = {gathers, cost_sum(gathers, reductions)};
    double exposed_s[PASSES];
    for (int pass = 0; pass < PASSES; pass++)
        exposed_s[pass] = exposed_by_layer(
            inputs->job, calls[pass], group_size * overlappable_s(inputs, timing->heaviest, pass),
            fsdp_units);
    double group_s = exposed_s[FORWARD] + exposed_s[BACKWARD];
    double reducing_s = exposed_s[BACKWARD] * reductions.time_s / calls[BACKWARD].time_s;
    share_exposure(totals, DP_WEIGHTS, groups * (group_s - reducing_s));
    share_exposure(totals, DP_GRADIENTS, groups * reducing_s);
    for (call_purpose purpose = DP_WEIGHTS; purpose <= DP_EXPERT_GRADIENTS; purpose++)
        totals->counts[purpose] *=
            (purpose == DP_WEIGHTS || purpose == DP_EXPERT_WEIGHTS ? 2.0 : 1) * groups;
    double copies_s = copying_s(inputs, timing->heaviest_weights);
    step->compute_s += groups * copies_s;
    return (group_s + copies_s) / group_size;
}
