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

/* Each list ends with PURPOSES. */
static const call_purpose GATHERS[] = {DP_WEIGHTS, DP_EXPERT_WEIGHTS, PURPOSES};
static const call_purpose REDUCTIONS[] = {DP_GRADIENTS, DP_EXPERT_GRADIENTS, DP_REPLICAS, PURPOSES};

static void size_call(collective_totals *totals, call_purpose purpose, model_op op, double bytes,
                      double pieces)
{
    if (bytes == 0)
        return;
    predict_call(&totals->calls, purpose, op, bytes / pieces);
    totals->counts[purpose] = pieces;
}

/* Predicts one gather of the weights and one reduction of their gradients. `pieces` is the number
 * of calls in which each is made. */
static void size_data_calls(const step_inputs *inputs, weight_count weights, weight_count pieces,
                            collective_totals *totals)
{
    bool is_sharded = inputs->layout->zero != MODEL_ZERO_REPLICATED;
    double gathered = is_sharded ? job_recipe(inputs->job)->weight_bytes : 0;
    size_call(totals, DP_WEIGHTS, MODEL_ALL_GATHER, gathered * weights.dense, pieces.dense);
    size_call(totals, DP_EXPERT_WEIGHTS, MODEL_ALL_GATHER, gathered * weights.routed,
              pieces.routed);
    double reduced = reduces_in_16_bits(inputs->job, inputs->layout) ? 2 : 4;
    model_op reduce = is_sharded ? MODEL_REDUCE_SCATTER : MODEL_ALL_REDUCE;
    size_call(totals, DP_GRADIENTS, reduce, reduced * weights.dense, pieces.dense);
    size_call(totals, DP_EXPERT_GRADIENTS, reduce, reduced * weights.routed, pieces.routed);
    if (inputs->layout->replicas > 1)
        size_call(totals, DP_REPLICAS, MODEL_ALL_REDUCE, reduced * owned_weights(inputs, weights),
                  pieces.dense);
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

static call_cost cost_of(const collective_totals *totals, const call_purpose *list)
{
    call_cost sum = {0, 0};
    for (; *list != PURPOSES; list++)
        sum = cost_sum(sum, total_cost(totals, *list));
    return sum;
}

/* Repeats the calls `times` in a step, and divides `exposed_s` among them in proportion to time. */
static void repeat_calls(collective_totals *totals, const call_purpose *list, double times,
                         double exposed_s)
{
    double traffic_s = cost_of(totals, list).time_s;
    for (; *list != PURPOSES && traffic_s > 0; list++) {
        totals->exposed_s[*list] = exposed_s * total_cost(totals, *list).time_s / traffic_s;
        totals->counts[*list] *= times;
    }
}

/* Weights are gathered during a step's first forward pass, and gradients are reduced during its
 * last backward pass. Interleaving spreads both over a group of micro-batches. */
static void add_once_a_step(const step_inputs *inputs, const pipeline_timing *timing, int pass,
                            collective_totals *totals)
{
    int vp = inputs->layout->vp;
    /* How many passes of a whole micro-batch the calls can overlap with. */
    double passes = (1 + (vp - 1.0) * micro_batch_group(inputs)) / vp;
    const call_purpose *list = pass == FORWARD ? GATHERS : REDUCTIONS;
    repeat_calls(totals, list, 1,
                 exposed_by_layer(inputs->job, cost_of(totals, list),
                                  passes * overlappable_s(inputs, timing->heaviest, pass),
                                  stage_layers(timing->heaviest)));
}

static void add_ddp_calls(const step_inputs *inputs, const pipeline_timing *timing,
                          collective_totals *totals)
{
    weight_count weights = timing->heaviest_weights;
    weight_count buckets = {bucket_count(inputs, GROUP_DATA, weights.dense),
                            bucket_count(inputs, GROUP_EXPERT_DATA, weights.routed)};
    size_data_calls(inputs, weights, buckets, totals);
    for (int pass = 0; pass < PASSES; pass++)
        add_once_a_step(inputs, timing, pass, totals);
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

/* Each layer's gradients are reduce-scattered in every backward pass. With ZeRO-3 it is also
 * gathered for both passes. An interleaved chunk does this once for each group of micro-batches. */
static double add_fsdp_calls(const step_inputs *inputs, const pipeline_timing *timing,
                             model_step *step, collective_totals *totals)
{
    const pipeline_stage *stage = timing->heaviest;
    int units = stage_layers(stage) + (stage->parts[PART_EMBEDDING] || stage->parts[PART_HEAD]);
    size_data_calls(inputs, timing->heaviest_weights,
                    (weight_count){units, stage_routed_layers(stage)}, totals);
    bool regathers = inputs->layout->zero == MODEL_ZERO_FULL;
    call_cost gathers = cost_times(cost_of(totals, GATHERS), regathers);
    call_cost reductions = cost_of(totals, REDUCTIONS);
    if (reductions.time_s == 0)
        return 0;

    int groups = divide_up(timing->micro_batches, micro_batch_group(inputs));
    double group_size = (double)timing->micro_batches / groups;
    const call_cost calls[PASSES] = {gathers, cost_sum(gathers, reductions)};
    double exposed_s[PASSES];
    double blocking = 0; /* the share of the calls that cannot overlap */
    if (!inputs->job->framework->prefetches_experts)
        blocking = total_cost(totals, DP_EXPERT_GRADIENTS).time_s / reductions.time_s;
    for (int pass = 0; pass < PASSES; pass++)
        exposed_s[pass] = blocking * calls[pass].time_s +
                          exposed_by_layer(inputs->job, cost_times(calls[pass], 1 - blocking),
                                           group_size * overlappable_s(inputs, stage, pass), units);
    double group_s = exposed_s[FORWARD] + exposed_s[BACKWARD];
    double reducing_s = exposed_s[BACKWARD] * reductions.time_s / calls[BACKWARD].time_s;
    repeat_calls(totals, REDUCTIONS, groups, groups * reducing_s);
    if (regathers)
        repeat_calls(totals, GATHERS, 2.0 * groups, groups * (group_s - reducing_s));
    else
        add_once_a_step(inputs, timing, FORWARD, totals);
    /* Two of the three buffers that FSDP copies are those of the gathers. */
    double copies_s = copying_s(inputs, timing->heaviest_weights) / (regathers ? 1 : 3);
    step->compute_s += groups * copies_s;
    return (group_s + copies_s) / group_size;
}

double add_data_parallel_calls(const step_inputs *inputs, const pipeline_timing *timing,
                               model_step *step, collective_totals *totals)
{
    model_zero zero = zero_in_effect(inputs->job, inputs->layout);
    if (zero == MODEL_ZERO_FULL || zero == MODEL_ZERO_GRADIENTS)
        return add_fsdp_calls(inputs, timing, step, totals);
    add_ddp_calls(inputs, timing, totals);
    return 0;
}
