#include "data_parallel.h"

#include "models/arithmetic.h"

#include <math.h>

/* Megatron-LM's buckets, in weights: the larger of a least size and a size for each rank. */
static const double LEAST_BUCKET = 40e6;
static const double BUCKET_PER_RANK = 1e6;

/* The time in a micro-batch's pass when the replicas' links are free: the layers' own traffic takes
 * them if it too crosses the network, or if neither does. */
static double free_links_s(const step_basis *basis, const pipeline_stage *held, int pass)
{
    const traffic *calls = &basis->costs->calls;
    const mesh_group *groups = calls->mesh->groups;
    bool leaves_domain = groups[GROUP_DATA].domains > 1 || groups[GROUP_EXPERT_DATA].domains > 1;
    double sum_s = 0;
    for (int kind = 0; kind < PART_KINDS; kind++) {
        if (!held->parts[kind])
            continue;
        const part_cost *part = &basis->costs->parts[kind];
        double free_s = part->pass_s[pass];
        for (purpose why = 0; why < LAYER_PURPOSES; why++)
            if ((groups[purpose_group(why)].domains > 1) == leaves_domain)
                free_s -= part->done.passes[pass].calls[why] * calls->transfers[why].each.time_s;
        sum_s += held->parts[kind] * max(free_s, 0);
    }
    return sum_s;
}

/* Sizes the calls for one set of weights, in `pieces` each. `gather` is followed by its gradients'
 * purpose. */
static void size_data_calls(const step_basis *basis, purpose gather, double held, double pieces,
                            ledger *book)
{
    model_zero zero = basis->layout->zero;
    purpose reduce = gather + 1;
    if (held == 0)
        return;
    if (zero != MODEL_ZERO_REPLICATED)
        traffic_add(&book->calls, gather, MODEL_ALL_GATHER,
                    (job_is_fp8(basis->job) ? 1 : 2) * held / pieces);
    traffic_add(&book->calls, reduce,
                zero == MODEL_ZERO_REPLICATED ? MODEL_ALL_REDUCE : MODEL_REDUCE_SCATTER,
                (zero == MODEL_ZERO_FULL ? 2 : 4) * held / pieces);
    book->counts[gather] = book->counts[reduce] = pieces;
}

/* One layer's traffic has nothing to hide behind: the first gather, or the last reduction. */
static double exposed_by_layer(const training_job *job, load calls, double window_s, int layers)
{
    if (!job_overlaps(job))
        return calls.time_s;
    double rest = 1 - 1.0 / max_int(layers, 1);
    return calls.time_s * (1 - rest) +
           exposed_beside(job, load_times(calls, rest), window_s * rest);
}

static double bucket_count(const step_basis *basis, group_kind group, double held)
{
    double bucket =
        max(LEAST_BUCKET, BUCKET_PER_RANK * basis->costs->calls.mesh->groups[group].ranks);
    return job_overlaps(basis->job) ? ceil(held / bucket) : 1;
}

/* `dense` is DP_WEIGHTS or DP_GRADIENTS. */
static purpose for_experts(purpose dense)
{
    return dense == DP_WEIGHTS ? DP_EXPERT_WEIGHTS : DP_EXPERT_GRADIENTS;
}

static load booked_with_experts(const ledger *book, purpose dense)
{
    return load_sum(booked(book, dense), booked(book, for_experts(dense)));
}

static void share_exposure(ledger *book, purpose dense, double exposed_s)
{
    double traffic_s = booked_with_experts(book, dense).time_s;
    if (traffic_s == 0)
        return;
    purpose routed = for_experts(dense);
    book->exposed_s[dense] = exposed_s * booked(book, dense).time_s / traffic_s;
    book->exposed_s[routed] = exposed_s * booked(book, routed).time_s / traffic_s;
}

/* Weights are gathered during the first forward pass, and gradients summed during the last backward
 * pass. Interleaving stretches both over a round of pp micro-batches. */
void book_once_a_step(const step_basis *basis, const pace *found, ledger *book)
{
    weights held = found->most_held;
    size_data_calls(basis, DP_WEIGHTS, held.dense, bucket_count(basis, GROUP_DATA, held.dense),
                    book);
    size_data_calls(basis, DP_EXPERT_WEIGHTS, held.routed,
                    bucket_count(basis, GROUP_EXPERT_DATA, held.routed), book);
    int vp = basis->layout->vp;
    double stretch = (1 + (vp - 1.0) * round_batches(basis)) / vp;
    for (int pass = 0; pass < PASSES; pass++) {
        purpose dense = pass == FORWARD ? DP_WEIGHTS : DP_GRADIENTS;
        share_exposure(book, dense,
                       exposed_by_layer(basis->job, booked_with_experts(book, dense),
                                        stretch * free_links_s(basis, found->heaviest, pass),
                                        stage_layers(found->heaviest)));
    }
}

/* Weights are copied out of the gathered buffers, and gradients into those that are scattered. */
static double copying_s(const step_basis *basis, weights held)
{
    const mesh_group *groups = basis->costs->calls.mesh->groups;
    double sharded = (groups[GROUP_DATA].ranks > 1 ? held.dense : 0) +
                     (groups[GROUP_EXPERT_DATA].ranks > 1 ? held.routed : 0);
    double copies = basis->job->accelerator->training.sharding_copies;
    return 4 * copies * sharded * basis->job->rates.s_per_byte;
}

/* Each layer is gathered for each pass, and its gradients scattered. An interleaved chunk stays
 * whole for its round of micro-batches. */
double book_fully_sharded(const step_basis *basis, const pace *found, model_step *step,
                          ledger *book)
{
    const short *parts = found->heaviest->parts;
    int units = stage_layers(found->heaviest) + (parts[PART_EMBEDDING] || parts[PART_HEAD]);
    size_data_calls(basis, DP_WEIGHTS, found->most_held.dense, units, book);
    size_data_calls(basis, DP_EXPERT_WEIGHTS, found->most_held.routed,
                    parts[LAYER_ROUTED] + parts[LAYER_ROUTED | LAYER_LOCAL], book);
    load gathers = booked_with_experts(book, DP_WEIGHTS);
    load reductions = booked_with_experts(book, DP_GRADIENTS);
    if (gathers.time_s == 0)
        return 0;

    int rounds = divide_up(found->batches, round_batches(basis));
    double per_round = (double)found->batches / rounds;
    const load calls[PASSES] = {gathers, load_sum(gathers, reductions)};
    double exposed_s[PASSES];
    for (int pass = 0; pass < PASSES; pass++)
        exposed_s[pass] = exposed_by_layer(
            basis->job, calls[pass], per_round * free_links_s(basis, found->heaviest, pass), units);
    double round_s = exposed_s[FORWARD] + exposed_s[BACKWARD];
    double reducing_s = exposed_s[BACKWARD] * reductions.time_s / calls[BACKWARD].time_s;
    share_exposure(book, DP_WEIGHTS, rounds * (round_s - reducing_s));
    share_exposure(book, DP_GRADIENTS, rounds * reducing_s);
    for (purpose why = DP_WEIGHTS; why <= DP_EXPERT_GRADIENTS; why++)
        book->counts[why] *= (why == DP_WEIGHTS || why == DP_EXPERT_WEIGHTS ? 2.0 : 1) * rounds;
    double copies_s = copying_s(basis, found->most_held);
    step->compute_s += rounds * copies_s;
    return (round_s + copies_s) / per_round;
}
