#include "step.h"

#include "data_parallel.h"

#include <string.h>

/* For each weight that a rank owns: the gradient's norm and clipping, Adam, and the 16-bit copy. */
static const double UPDATE_BYTES = 4 + 8 + 28 + 6;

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

/* Without interleaving, a stage has nothing else to do while it waits. Nor has it while the
 * pipeline fills and drains, when each chunk but the first waits for a round of micro-batches to
 * come round the ranks. Returns what a micro-batch is then delayed on each rank. */
static double book_pipeline(const step_basis *basis, const model_step *step, ledger *book)
{
    int batches = step->micro_batches;
    const model_layout *layout = basis->layout;
    const transfer *transfers = book->calls.transfers;
    if (layout->pp == 1)
        return 0;
    double sends = 2 * layout->vp - (layout->pp == 2);
    load sent = load_times(transfers[PP_SEND].each, sends);
    bool hides = job_overlaps(basis->job) && layout->vp > 1;
    double steady_s = exposed_beside(basis->job, sent, hides ? step->compute_s / batches : 0);
    double unsteady = round_batches(basis) * (1 - 1.0 / layout->vp);
    double gather_s = sends * transfers[PP_GATHER].each.time_s;
    book->counts[PP_SEND] = book->counts[PP_GATHER] = sends * batches;
    book->exposed_s[PP_SEND] = sent.time_s * unsteady + steady_s * (batches - unsteady);
    book->exposed_s[PP_GATHER] = gather_s * batches;
    book->counts[PP_TIED] = 1;
    book->exposed_s[PP_TIED] = transfers[PP_TIED].each.time_s;
    return sent.time_s + gather_s;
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
        model_dimension dimension = purpose_dimension(why);
        step->step_s += book->exposed_s[why];
        step->exposed_s[dimension] += book->exposed_s[why];
        step->traffic_s[dimension] += booked(book, why).time_s;
        step->sent_bytes[dimension] += booked(book, why).sent_bytes;
    }
    step->tokens_per_s = (double)job->asked.global_batch * job->asked.seq / step->step_s;
    step->mfu = step->tokens_per_s * job->flops_per_token /
                (job->asked.gpus * peak_flops_per_s(job->accelerator, job->asked.precision));
    const training_description *attained = &job->accelerator->training;
    step->expected_error = job->model->experts ? attained->expert_error : attained->dense_error;
}

void step_time(const step_basis *basis, const pace *found, model_step *step, ledger *book)
{
    book->calls = basis->costs->calls;
    memset(book->counts, 0, sizeof book->counts);
    memset(book->exposed_s, 0, sizeof book->exposed_s);
    step->micro_batches = found->batches;
    book_parts(basis, found->slowest, step, book);
    double delay_s = book_pipeline(basis, step, book);
    if (basis->layout->zero == MODEL_ZERO_FULL)
        delay_s += book_fully_sharded(basis, found, step, book);
    else
        book_once_a_step(basis, found, book);
    step->bubble_s = bubble_s(basis, found, delay_s);
    step->optimizer_s = optimizer_s(basis, found->most_held);
    step->compute_s += step->optimizer_s;
    sum_up(basis, book, step);
}
