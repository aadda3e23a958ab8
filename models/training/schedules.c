/* In the formulas, p is the pipeline's ranks and m its micro-batches. F, I and W are the times of
 * one micro-batch on a rank: its forward pass, its inputs' gradient and its weights' gradient. */
#include "schedules.h"

#include <limits.h>
#include <string.h>

/* The slowest rank idles while one chunk passes through each of the other ranks. With fewer
 * micro-batches than ranks, it also waits for each to come back round for its next chunk. */
static double one_f_one_b_bubble_s(const model_layout *layout, const pipeline_passes *passes)
{
    double busy_s = (passes->micro_batches - 1) * passes->slowest_s * (1 - 1.0 / layout->vp);
    return max(passes->others_s / layout->vp, passes->others_s - busy_s);
}

/* Zero-bubble (arXiv:2401.10241) puts W off to fill the gaps, since no other rank waits for it. A
 * micro-batch's round trip through the other ranks takes (p - 1)(F + I). With room for L
 * micro-batches, the first rank fills the first trip with L - 1 forward passes, and the last trip
 * with as many backward passes. The last rank hides the trip behind the W that it has room to put
 * off. With L = p that leaves (p - 1)(F + I - W). A step is the longest of the ranks' own spans,
 * since the optimiser does not wait for the global gradient norm. */
static double zero_bubble_s(const model_layout *layout, const pipeline_passes *passes)
{
    double trip_s = passes->others_s * (1 - passes->wgrad_share);
    double held =
        min(passes->micro_batches, schedule_row(layout->schedule)->in_flight_per_pp * layout->pp);
    double forward_s = passes->forward_share * passes->slowest_s;
    double first_rank_s = max(trip_s - (held - 1) * forward_s, 0) +
                          max(trip_s - (held - 1) * (passes->slowest_s - forward_s), 0);
    double wgrad_s = passes->wgrad_share * passes->slowest_s;
    first_rank_s = min(first_rank_s, trip_s - (held - 1) * wgrad_s); /* if L < p, they overlap */
    double put_off = min(passes->micro_batches, held / passes->kept_share);
    return max(max(first_rank_s, 0), trip_s - (put_off - 1) * wgrad_s);
}

/* With too few micro-batches to fill a pipeline, the first one's round trip sets the step. */
static double unfilled_bubble_s(const pipeline_passes *passes)
{
    return max(passes->others_s * (1 - passes->wgrad_share) -
                   (passes->micro_batches - 1) * passes->slowest_s,
               0);
}

/* (p - 1)(max(F, I) - W), so there is no bubble if all three are equal. */
static double zero_bubble_v_s(const model_layout *layout, const pipeline_passes *passes)
{
    (void)layout;
    double input_share = 1 - passes->forward_share - passes->wgrad_share;
    return max(passes->others_s * (max(passes->forward_share, input_share) - passes->wgrad_share),
               unfilled_bubble_s(passes));
}

/* DualPipe (arXiv:2412.19437): (p/2 - 1)(F + 2I - W). A V has 2p stages, each half as long. */
static double dualpipe_bubble_s(const model_layout *layout, const pipeline_passes *passes)
{
    int pp = layout->pp;
    double stages = (pp * layout->vp / 2.0 - 1) / layout->vp;
    double share = 2 - passes->forward_share - 3 * passes->wgrad_share;
    return max(stages * share * passes->others_s / max_int(pp - 1, 1),
               unfilled_bubble_s(passes) / 2 * layout->vp);
}

const pipeline_schedule *schedule_row(model_schedule schedule)
{
    static const pipeline_schedule rows[] = {SCHEDULES(ROW_AS_ENTRY)};
    return (unsigned)schedule < COUNT_OF(rows) ? &rows[schedule] : NULL;
}

/* A chunk counts as 1/vp of a micro-batch. In 1F1B a rank holds its warm-up forward passes and one
 * more, and pairing a forward pass with a backward pass takes another. The other schedules give the
 * room that later ranks have to the W that they put off. */
double in_flight(const training_job *job, const model_layout *layout, int rank)
{
    int pp = layout->pp;
    double vp = layout->vp;
    int micro_batches = micro_batch_count(job, layout);
    int per_pp = schedule_row(layout->schedule)->in_flight_per_pp;
    if (per_pp)
        return min(micro_batches, per_pp * pp + is_dualpipe(layout->schedule) / vp);
    /* A compiled pipeline is GPipe: 1F1B's bubble, with every forward pass before any backward. */
    if (job->framework->is_compiled && pp > 1)
        return micro_batches;
    double warm_up = vp == 1 ? pp - rank - 1 : 2.0 * (pp - rank - 1) + (vp - 1) * pp;
    return min(micro_batches,
               (warm_up + 1 + (layout->ep_overlap == MODEL_TOGGLE_ON && pp > 1)) / vp);
}

double min_bubble_batches(const model_layout *layout)
{
    pipeline_passes most_favourable = {INT_MAX, 1, layout->pp - 1, 0, 1, 1};
    return schedule_row(layout->schedule)->bubble_s(layout, &most_favourable);
}

const char *schedule_broken_rule(const model_layout *layout)
{
    const pipeline_schedule *schedule = schedule_row(layout->schedule);
    if (layout->vp && schedule->vp && layout->vp != schedule->vp)
        return schedule->vp == 1 ? "it has one chunk on each rank, so vp is 1"
                                 : "it has two chunks on each rank, so vp is 2";
    if (layout->pp == 1 && max_int(layout->vp, schedule->vp) > 1)
        return "interleaving needs pp above 1";
    if (layout->pp % 2 && schedule->placement == PLACE_MIRRORED)
        return "it pairs the ranks, so pp is even";
    return NULL;
}

const char *schedule_caveat(const training_job *job, const model_layout *layout)
{
    int micro_batches = micro_batch_count(job, layout);
    if (layout->schedule == MODEL_SCHEDULE_1F1B && layout->vp > 1 && micro_batches % layout->pp)
        return "the micro-batches are not a multiple of pp, which interleaving expects";
    if (is_dualpipe(layout->schedule) && micro_batches < 2 * layout->pp)
        return "DualPipe needs at least 2 x pp micro-batches";
    if (is_dualpipe(layout->schedule) && layout->vp == 1 && micro_batches % 2)
        return "DualPipe needs an even number of micro-batches";
    return NULL;
}

int short_chunks(int layers, int chunks)
{
    return divide_up(layers, chunks) * chunks - layers;
}

int chunk_layers(int layers, int chunks, int chunk)
{
    int shortened = short_chunks(layers, chunks);
    bool is_short = shortened < END_SLOTS ? chunk >= chunks - shortened
                                          : chunk == 0 || chunk > chunks - shortened;
    return divide_up(layers, chunks) - is_short;
}

/* Each depth of multi-token prediction takes two slots: its layer's and its head's. A framework
 * that balances its stages counts the head as the layers that have as many weights. */
int head_slots(const training_job *job, int chunks)
{
    const architecture *model = job->model;
    int slots = 2 * job->settings.mtp;
    if (job->framework->balances_stages) {
        double head = table_weights(model, 1);
        weight_count layer = part_weights(model, model->kinds[model->layers - 1], 1, 1);
        slots += (int)lround(min(head / (layer.dense + layer.routed), MAX_LAYERS));
    }
    while (chunk_layers(model->layers + slots, chunks, chunks - 1) < slots)
        slots--;
    return slots;
}

static bool have_same_parts(const pipeline_stage *left, const pipeline_stage *right)
{
    for (int kind = 0; kind < PART_KINDS; kind++)
        if (left->parts[kind] != right->parts[kind])
            return false;
    return true;
}

/* Neighbouring ranks that hold the same parts are merged, in place. */
static void merge_ranks(stage_list *list, int pp)
{
    list->count = 0;
    for (int rank = 0; rank < pp; rank++) {
        if (rank > 0 && have_same_parts(&list->stages[list->count - 1], &list->stages[rank])) {
            list->stages[list->count - 1].ranks++;
            continue;
        }
        pipeline_stage *stage = &list->stages[list->count++];
        *stage = list->stages[rank];
        double layers[2] = {0, 0}; /* dense and routed */
        for (int kind = 0; kind < LAYER_KINDS; kind++)
            layers[kind & LAYER_ROUTED] += stage->parts[kind];
        stage->first_rank = rank;
        stage->ranks = 1;
        stage->layers = (int)ceil(layers[0] + layers[LAYER_ROUTED]);
        stage->routed_layers = (int)ceil(layers[LAYER_ROUTED]);
    }
}

void stages_split(const training_job *job, const model_layout *layout, stage_list *list)
{
    const architecture *model = job->model;
    int pp = layout->pp;
    int chunks = pp * layout->vp;
    chunk_placement placement = schedule_row(layout->schedule)->placement;
    list->vp = layout->vp;
    list->copies = placement == PLACE_MIRRORED ? 2 : 1;
    memset(list->stages, 0, (size_t)pp * sizeof *list->stages);
    int slots = model->layers + head_slots(job, chunks);
    for (int chunk = 0, layer = 0; chunk < chunks; chunk++) {
        int rank = placement == PLACE_IN_V && chunk >= pp ? 2 * pp - 1 - chunk : chunk % pp;
        int counts[PART_KINDS] = {[PART_EMBEDDING] = chunk == 0, [PART_HEAD] = chunk == chunks - 1};
        int end = min_int(layer + chunk_layers(slots, chunks, chunk), model->layers);
        count_layers(model, layer, end, counts);
        layer = end;
        counts[model->kinds[model->layers - 1]] += counts[PART_HEAD] * job->settings.mtp;
        for (int copy = 0; copy < list->copies; copy++)
            for (int kind = 0; kind < PART_KINDS; kind++)
                list->stages[copy ? pp - 1 - rank : rank].parts[kind] +=
                    (double)counts[kind] / list->copies;
    }
    merge_ranks(list, pp);
}
