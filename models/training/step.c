#include "step.h"

#include "models/arithmetic.h"
#include "models/prediction.h"

#include <math.h>
#include <string.h>

/* For each weight that a rank owns: the gradient's norm and clipping, Adam, and the 16-bit copy. */
static const double UPDATE_BYTES = 4 + 8 + 28 + 6;
/* Megatron-LM's buckets, in weights: the larger of a least size and a size for each rank. */
static const double LEAST_BUCKET = 40e6;
static const double BUCKET_PER_RANK = 1e6;

/* A micro-batch's way through the pipeline. */
typedef struct pace {
    const pipeline_stage *slowest;
    double slowest_s;
    double all_ranks_s;
    window compute; /* on the slowest */
    const pipeline_stage *heaviest;
    weights most_held;
} pace;

static pace find_pace(const step_basis *basis)
{
    const part_cost *parts = basis->costs->parts;
    const pipeline_stage *stages = basis->split->stages;
    pace found = {.slowest = stages, .heaviest = stages};
    for (const pipeline_stage *held = stages; held < stages + basis->split->count; held++) {
        double time_s = 0;
        for (int kind = 0; kind < PART_KINDS; kind++)
            time_s +=
                held->parts[kind] * (parts[kind].pass_s[FORWARD] + parts[kind].pass_s[BACKWARD]);
        found.all_ranks_s += held->ranks * time_s;
        if (time_s > found.slowest_s) {
            found.slowest = held;
            found.slowest_s = time_s;
        }
        weights own = stage_weights(basis, held);
        if (own.dense + own.routed > found.most_held.dense + found.most_held.routed) {
            found.heaviest = held;
            found.most_held = own;
        }
    }
    for (int kind = 0; kind < PART_KINDS; kind++)
        for (int pass = 0; pass < PASSES; pass++)
            found.compute.pass_s[pass] +=
                found.slowest->parts[kind] * parts[kind].done.passes[pass].compute_s;
    return found;
}

double step_floor_s(const step_basis *basis)
{
    return find_pace(basis).all_ranks_s / basis->layout->pp *
           micro_batch_count(basis->job, basis->layout);
}

static void book_parts(const step_basis *basis, const pipeline_stage *held, model_step *step,
                       ledger *book)
{
    for (int kind = 0; kind < PART_KINDS; kind++) {
        const part_cost *part = &basis->costs->parts[kind];
        double runs = (double)held->parts[kind] * step->micro_batches;
        step->host_s += runs * part->host_s;
        for (int pass = 0; pass < PASSES && runs > 0; pass++) {
            const pass_work *done = &part->done.passes[pass];
            step->compute_s += runs * done->compute_s;
            for (int why = 0; why < LAYER_PURPOSES; why++) {
                book->counts[why] += runs * done->calls[why];
                book->exposed_s[why] += runs * done->exposed_s[why];
            }
        }
    }
    step->compute_s += step->host_s;
}

/* Without interleaving, a stage has nothing else to do while it waits. Returns what a micro-batch
 * is delayed on each rank. */
static double book_pipeline(const step_basis *basis, const pace *found, int batches, ledger *book)
{
    const model_layout *layout = basis->layout;
    const transfer *transfers = book->calls.transfers;
    if (layout->pp == 1)
        return 0;
    double sends = 2 * layout->vp - (layout->pp == 2);
    bool hides = job_overlaps(basis->job) && layout->vp > 1;
    double window_s = hides ? found->compute.pass_s[FORWARD] + found->compute.pass_s[BACKWARD] : 0;
    double send_s = exposed_beside(basis->job, sends * transfers[PP_SEND].time_s, window_s);
    double gather_s = sends * transfers[PP_GATHER].time_s;
    book->counts[PP_SEND] = book->counts[PP_GATHER] = sends * batches;
    book->exposed_s[PP_SEND] = send_s * batches;
    book->exposed_s[PP_GATHER] = gather_s * batches;
    book->counts[PP_TIED] = 1;
    book->exposed_s[PP_TIED] = transfers[PP_TIED].time_s;
    return send_s + gather_s;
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
        traffic_add(&book->calls, gather, MODEL_ALL_GATHER, 2 * held / pieces);
    traffic_add(&book->calls, reduce,
                zero == MODEL_ZERO_REPLICATED ? MODEL_ALL_REDUCE : MODEL_REDUCE_SCATTER,
                (zero == MODEL_ZERO_FULL ? 2 : 4) * held / pieces);
    book->counts[gather] = book->counts[reduce] = pieces;
}

static double booked_s(const ledger *book, purpose why)
{
    return book->counts[why] * book->calls.transfers[why].time_s;
}

/* One layer's traffic has nothing to hide behind: the first gather, or the last reduction. */
static double exposed_by_layer(const training_job *job, double traffic_s, double window_s,
                               int layers)
{
    if (!job_overlaps(job))
        return traffic_s;
    double rest = 1 - 1.0 / more(layers, 1);
    return traffic_s * (1 - rest) + exposed_beside(job, traffic_s * rest, window_s * rest);
}

static double bucket_count(const step_basis *basis, group_kind group, double held)
{
    double bucket =
        larger(LEAST_BUCKET, BUCKET_PER_RANK * basis->costs->calls.mesh->groups[group].ranks);
    return job_overlaps(basis->job) ? ceil(held / bucket) : 1;
}

static void share_exposure(ledger *book, purpose dense, purpose routed, double exposed_s)
{
    double traffic_s = booked_s(book, dense) + booked_s(book, routed);
    if (traffic_s > 0) {
        book->exposed_s[dense] += exposed_s * booked_s(book, dense) / traffic_s;
        book->exposed_s[routed] += exposed_s * booked_s(book, routed) / traffic_s;
    }
}

/* Weights are gathered during the first forward pass, and gradients summed during the last backward
 * pass. Interleaving stretches both over a round of pp micro-batches. */
static void book_once_a_step(const step_basis *basis, const pace *found, int batches, ledger *book)
{
    weights held = found->most_held;
    size_data_calls(basis, DP_WEIGHTS, held.dense, bucket_count(basis, GROUP_DATA, held.dense),
                    book);
    size_data_calls(basis, DP_EXPERT_WEIGHTS, held.routed,
                    bucket_count(basis, GROUP_EXPERT_DATA, held.routed), book);
    int vp = basis->layout->vp;
    double stretch = (1 + (vp - 1.0) * fewer(batches, basis->layout->pp)) / vp;
    for (int pass = 0; pass < PASSES; pass++) {
        purpose dense = DP_WEIGHTS + pass;
        purpose routed = DP_EXPERT_WEIGHTS + pass;
        share_exposure(book, dense, routed,
                       exposed_by_layer(basis->job, booked_s(book, dense) + booked_s(book, routed),
                                        stretch * found->compute.pass_s[pass],
                                        stage_layers(found->heaviest)));
    }
}

/* Each layer is gathered for each pass, and its gradients scattered. Returns what a micro-batch is
 * delayed on each rank. */
static double book_fully_sharded(const step_basis *basis, const pace *found, int batches,
                                 ledger *book)
{
    const short *parts = found->heaviest->parts;
    int units = stage_layers(found->heaviest) + (parts[PART_EMBEDDING] || parts[PART_HEAD]);
    size_data_calls(basis, DP_WEIGHTS, found->most_held.dense, units, book);
    size_data_calls(basis, DP_EXPERT_WEIGHTS, found->most_held.routed,
                    parts[LAYER_ROUTED] + parts[LAYER_ROUTED | LAYER_LOCAL], book);
    double gather_s = booked_s(book, DP_WEIGHTS) + booked_s(book, DP_EXPERT_WEIGHTS);
    double reduce_s = booked_s(book, DP_GRADIENTS) + booked_s(book, DP_EXPERT_GRADIENTS);
    if (gather_s == 0)
        return 0;
    const double *compute_s = found->compute.pass_s;
    double forward_s = exposed_by_layer(basis->job, gather_s, compute_s[FORWARD], units);
    double backward_s =
        exposed_by_layer(basis->job, gather_s + reduce_s, compute_s[BACKWARD], units);
    double reducing_s = backward_s * reduce_s / (gather_s + reduce_s);
    share_exposure(book, DP_WEIGHTS, DP_EXPERT_WEIGHTS,
                   batches * (forward_s + backward_s - reducing_s));
    share_exposure(book, DP_GRADIENTS, DP_EXPERT_GRADIENTS, batches * reducing_s);
    for (purpose why = DP_WEIGHTS; why <= DP_EXPERT_GRADIENTS; why++)
        book->counts[why] *= (why == DP_WEIGHTS || why == DP_EXPERT_WEIGHTS ? 2.0 : 1) * batches;
    return forward_s + backward_s;
}

/* The slowest rank idles while a chunk's worth of work passes through each of the others; and with
 * few micro-batches, for as long as one takes to pass through them all. */
static double bubble_s(const step_basis *basis, const pace *found, double delay_s, int batches)
{
    const model_layout *layout = basis->layout;
    if (layout->pp == 1)
        return 0;
    double slowest_s = found->slowest_s + delay_s;
    double others_s = found->all_ranks_s - found->slowest_s + (layout->pp - 1) * delay_s;
    return larger(others_s / layout->vp,
                  others_s - (batches - 1) * slowest_s * (1 - 1.0 / layout->vp));
}

static double optimizer_s(const step_basis *basis, weights held)
{
    double owned = owned_weights(basis, held);
    double zeroed = basis->layout->zero == MODEL_ZERO_FULL ? owned : held.dense + held.routed;
    return stream_s(&basis->job->rates, UPDATE_BYTES * owned + 4 * zeroed);
}

static void sum_up(const step_basis *basis, const ledger *book, model_step *step)
{
    const training_job *job = basis->job;
    step->step_s = step->compute_s + step->bubble_s;
    for (purpose why = 0; why < PURPOSES; why++) {
        const transfer *one = &book->calls.transfers[why];
        if (!one->bytes)
            continue;
        model_dimension dimension = purpose_dimension(why);
        int ranks = book->calls.mesh->groups[purpose_group(why)].ranks;
        step->step_s += book->exposed_s[why];
        step->exposed_s[dimension] += book->exposed_s[why];
        step->traffic_s[dimension] += booked_s(book, why);
        step->sent_bytes[dimension] +=
            book->counts[why] * (double)one->bytes * bus_factor(one->op, ranks);
    }
    step->tokens_per_s = (double)job->asked.global_batch * job->asked.seq / step->step_s;
    step->mfu = step->tokens_per_s * job->flops_per_token /
                (job->asked.gpus * peak_flops_per_s(job->accelerator, job->asked.precision));
    step->expected_error = job->accelerator->training.expected_error;
}

void step_time(const step_basis *basis, model_step *step, ledger *book)
{
    book->calls = basis->costs->calls;
    memset(book->counts, 0, sizeof book->counts);
    memset(book->exposed_s, 0, sizeof book->exposed_s);
    int batches = step->micro_batches = micro_batch_count(basis->job, basis->layout);
    pace found = find_pace(basis);
    book_parts(basis, found.slowest, step, book);
    double delay_s = book_pipeline(basis, &found, batches, book);
    if (basis->layout->zero == MODEL_ZERO_FULL)
        delay_s += book_fully_sharded(basis, &found, batches, book);
    else
        book_once_a_step(basis, &found, batches, book);
    step->bubble_s = bubble_s(basis, &found, delay_s, batches);
    step->optimizer_s = optimizer_s(basis, found.most_held);
    step->compute_s += step->optimizer_s;
    sum_up(basis, book, step);
}
