/* Gathering weights and reducing gradients among the data-parallel replicas of a stage. */
#include "step.h"

/* Megatron-LM's gradient buckets hold max(40 million, 1 million x DP ranks) weights. */
static const double MIN_BUCKET_WEIGHTS = 40e6;
static const double BUCKET_WEIGHTS_PER_RANK = 1e6;

/* Each list ends with PURPOSES. */
static const call_purpose GATHERS[] = {DP_WEIGHTS, DP_EXPERT_WEIGHTS, PURPOSES};
static const call_purpose REDUCTIONS[] = {DP_GRADIENTS, DP_EXPERT_GRADIENTS, DP_REPLICAS, PURPOSES};

static call_cost cost_sum(call_cost left, call_cost right)
{
    return (call_cost){left.time_s + right.time_s, left.sent_bytes + right.sent_bytes};
}

/* The time in one pass of a micro-batch with which DP calls can overlap. That leaves out the TP, CP
 * and EP calls that use the same links: the network if DP crosses it, and NVLink if DP does not. */
static double overlappable_s(const training_step *step, int pass)
{
    const pipeline_stage *stage = step->timing.heaviest;
    const mesh_group *groups = step->mesh.groups;
    bool leaves_domain = groups[GROUP_DATA].domains > 1 || groups[GROUP_EXPERT_DATA].domains > 1;
    double sum_s = 0;
    for (int kind = 0; kind < PART_KINDS; kind++) {
        if (!stage->parts[kind])
            continue;
        const part_cost *part = &step->parts[kind];
        double free_s = part->pass_s[pass];
        for (call_purpose purpose = 0; purpose < LAYER_PURPOSES; purpose++)
            if ((groups[purposes[purpose].group].domains > 1) == leaves_domain)
                free_s -= part->work.passes[pass].calls[purpose] * step->calls[purpose].cost.time_s;
        sum_s += stage->parts[kind] * max(free_s, 0);
    }
    return sum_s;
}

/* Predicts `count` calls that move `bytes` in all. */
static void predict_pieces(training_step *step, call_purpose purpose, model_op op, double bytes,
                           double count)
{
    predict_call(step, purpose, op, bytes / max(count, 1));
    step->calls[purpose].count = count;
}

/* Predicts one gather of the heaviest stage's weights and one reduction of their gradients. The
 * dense and the routed weights are each sent in a number of calls. */
static void predict_data_calls(training_step *step, double dense_calls, double routed_calls)
{
    weight_count weights = step->timing.heaviest_weights;
    bool is_sharded = step->layout.zero != MODEL_ZERO_REPLICATED;
    double gathered = is_sharded ? step->job->recipe.weight_bytes : 0;
    predict_pieces(step, DP_WEIGHTS, MODEL_ALL_GATHER, gathered * weights.dense, dense_calls);
    predict_pieces(step, DP_EXPERT_WEIGHTS, MODEL_ALL_GATHER, gathered * weights.routed,
                   routed_calls);
    double reduced = reduces_in_16_bits(step->job, &step->layout) ? 2 : 4;
    model_op reduce = is_sharded ? MODEL_REDUCE_SCATTER : MODEL_ALL_REDUCE;
    predict_pieces(step, DP_GRADIENTS, reduce, reduced * weights.dense, dense_calls);
    predict_pieces(step, DP_EXPERT_GRADIENTS, reduce, reduced * weights.routed, routed_calls);
    predict_pieces(step, DP_REPLICAS, MODEL_ALL_REDUCE, reduced * owned_weights(step, weights),
                   dense_calls);
}

/* The exposed time of calls that overlap with compute layer by layer. One layer's worth never does:
 * the first all-gather, or the last reduction. */
static double exposed_by_layer(const training_job *job, call_cost calls, double compute_s,
                               int layers)
{
    if (!job->overlaps)
        return calls.time_s;
    double overlapped = 1 - 1.0 / max_int(layers, 1);
    return calls.time_s * (1 - overlapped) +
           exposed_time_s(job, cost_times(calls, overlapped), compute_s * overlapped);
}

static call_cost cost_of(const training_step *step, const call_purpose *list)
{
    call_cost sum = {0, 0};
    for (; *list != PURPOSES; list++)
        sum = cost_sum(sum, cost_times(step->calls[*list].cost, step->calls[*list].count));
    return sum;
}

/* Repeats the calls `times` in a step, and divides `exposed_s` among them in proportion to time. */
static void repeat_calls(training_step *step, const call_purpose *list, double times,
                         double exposed_s)
{
    double traffic_s = cost_of(step, list).time_s;
    for (; *list != PURPOSES && traffic_s > 0; list++) {
        training_call *call = &step->calls[*list];
        call->exposed_s = exposed_s * (call->count * call->cost.time_s) / traffic_s;
        call->count *= times;
    }
}

/* Weights are gathered during a step's first forward pass, and gradients are reduced during its
 * last backward pass. Interleaving spreads both over a group of micro-batches. */
static void add_once_a_step(training_step *step, const call_purpose *list, int pass)
{
    int vp = step->layout.vp;
    /* How many passes of a whole micro-batch the calls can overlap with. */
    double passes = (1 + (vp - 1.0) * micro_batch_group(step)) / vp;
    double exposed_s =
        exposed_by_layer(step->job, cost_of(step, list), passes * overlappable_s(step, pass),
                         step->timing.heaviest->layers);
    repeat_calls(step, list, 1, exposed_s);
}

/* FSDP copies weights out of its all-gather buffers, and gradients into its reduce-scatter ones. */
static double copying_s(const training_step *step, weight_count weights)
{
    const mesh_group *groups = step->mesh.groups;
    double sharded = (groups[GROUP_DATA].ranks > 1 ? weights.dense : 0) +
                     (groups[GROUP_EXPERT_DATA].ranks > 1 ? weights.routed : 0);
    double copies = step->job->accelerator->training.sharding_copies;
    return 4 * copies * sharded * step->job->rates.s_per_byte;
}

/* Each layer's gradients are reduce-scattered in every backward pass. With ZeRO-3 it is also
 * gathered for both passes. An interleaved chunk does this once for each group of micro-batches. */
static double add_fsdp_calls(training_step *step)
{
    const pipeline_timing *timing = &step->timing;
    const pipeline_stage *stage = timing->heaviest;
    int units = stage->layers + (stage->parts[PART_EMBEDDING] || stage->parts[PART_HEAD]);
    predict_data_calls(step, units, stage->routed_layers);
    bool regathers = step->layout.zero == MODEL_ZERO_FULL;
    call_cost gathers = cost_times(cost_of(step, GATHERS), regathers);
    call_cost reductions = cost_of(step, REDUCTIONS);
    if (reductions.time_s == 0)
        return 0;

    int groups = divide_up(timing->micro_batches, micro_batch_group(step));
    double group_size = (double)timing->micro_batches / groups;
    const call_cost calls[PASSES] = {gathers, cost_sum(gathers, reductions)};
    double exposed_s[PASSES];
    double blocking = 0; /* the share of the calls that cannot overlap */
    if (!step->job->framework->prefetches_experts)
        blocking =
            stage->routed_layers * step->calls[DP_EXPERT_GRADIENTS].cost.time_s / reductions.time_s;
    for (int pass = 0; pass < PASSES; pass++)
        exposed_s[pass] = blocking * calls[pass].time_s +
                          exposed_by_layer(step->job, cost_times(calls[pass], 1 - blocking),
                                           group_size * overlappable_s(step, pass), units);
    double group_s = exposed_s[FORWARD] + exposed_s[BACKWARD];
    double reducing_s = exposed_s[BACKWARD] * reductions.time_s / calls[BACKWARD].time_s;
    repeat_calls(step, REDUCTIONS, groups, groups * reducing_s);
    if (regathers)
        repeat_calls(step, GATHERS, 2.0 * groups, groups * (group_s - reducing_s));
    else
        add_once_a_step(step, GATHERS, FORWARD);
    /* Two of the three buffers that FSDP copies are those of the gathers. */
    double copies_s = copying_s(step, timing->heaviest_weights) / (regathers ? 1 : 3);
    step->result.compute_s += groups * copies_s;
    return (group_s + copies_s) / group_size;
}

static double bucket_count(const training_step *step, group_kind group, double weights)
{
    double bucket =
        max(MIN_BUCKET_WEIGHTS, BUCKET_WEIGHTS_PER_RANK * step->mesh.groups[group].ranks);
    return step->job->overlaps ? ceil(weights / bucket) : 1;
}

double add_data_parallel_calls(training_step *step)
{
    if (is_fsdp(zero_in_effect(step->job, &step->layout)))
        return add_fsdp_calls(step);
    weight_count weights = step->timing.heaviest_weights;
    predict_data_calls(step, bucket_count(step, GROUP_DATA, weights.dense),
                       bucket_count(step, GROUP_EXPERT_DATA, weights.routed));
    add_once_a_step(step, GATHERS, FORWARD);
    add_once_a_step(step, REDUCTIONS, BACKWARD);
    return 0;
}
