/* In the formulas, p is the pipeline's ranks and m its micro-batches. F, I and W are the times of
 * one micro-batch on a rank: its forward pass, its inputs' gradient and its weights' gradient. */
#include "schedules.h"

#include "models/arithmetic.h"

#include <limits.h>

/* ---- 1F1B --------------------------------------------------------------------------------- */

/* The slowest rank idles while one chunk passes through each of the other ranks. With fewer
 * micro-batches than ranks, it also waits for each to come back round for its next chunk. */
static double one_f_one_b_bubble_s(const model_layout *layout, const pipeline_passes *passes)
{
    double busy_s = (passes->micro_batches - 1) * passes->slowest_s * (1 - 1.0 / layout->vp);
    return max(passes->others_s / layout->vp, passes->others_s - busy_s);
}

/* A rank holds its warm-up forward passes and one more. A chunk counts as 1/vp of a micro-batch.
 * Pairing a forward pass with a backward pass takes one more chunk of warm-up. */
static double one_f_one_b_in_flight(const model_layout *layout, int rank)
{
    int pp = layout->pp;
    int vp = layout->vp;
    double warm_up = vp == 1 ? pp - rank - 1 : 2.0 * (pp - rank - 1) + (vp - 1) * pp;
    return (warm_up + 1 + (layout->ep_overlap == MODEL_TOGGLE_ON && pp > 1)) / vp;
}

static const char *one_f_one_b_caveat(const model_layout *layout, int micro_batches)
{
    if (layout->vp == 1 || micro_batches % layout->pp == 0)
        return NULL;
    return "the micro-batches are not a multiple of pp, which interleaving expects";
}

/* ---- Zero-bubble (arXiv:2401.10241) --------------------------------------------------------- */

/* No other rank waits for W, so it is put off and fills the gaps. A micro-batch's round trip
 * through the other ranks takes (p - 1)(F + I). With room for L micro-batches, the first rank fills
 * the first trip with L - 1 forward passes, and the last trip with as many backward passes. The
 * last rank hides the trip behind the W that it has room to put off. With L = p that leaves
 * (p - 1)(F + I - W). A step is the longest of the ranks' own spans, since the optimiser does not
 * wait for the global gradient norm. */
static double zero_bubble_s(const model_layout *layout, const pipeline_passes *passes)
{
    double trip_s = passes->others_s * (1 - passes->wgrad_share);
    double held = in_flight(layout, passes->micro_batches, 0);
    double forward_s = passes->forward_share * passes->slowest_s;
    double first_rank_s = max(trip_s - (held - 1) * forward_s, 0) +
                          max(trip_s - (held - 1) * (passes->slowest_s - forward_s), 0);
    double wgrad_s = passes->wgrad_share * passes->slowest_s;
    first_rank_s = min(first_rank_s, trip_s - (held - 1) * wgrad_s); /* if L < p, they overlap */
    double put_off = min(passes->micro_batches, held / passes->kept_share);
    return max(max(first_rank_s, 0), trip_s - (put_off - 1) * wgrad_s);
}

/* Later ranks hold fewer forward passes, and give that room to the W that they put off. */
static double pp_in_flight(const model_layout *layout, int rank)
{
    (void)rank;
    return layout->pp;
}

static double twice_pp_in_flight(const model_layout *layout, int rank)
{
    return 2 * pp_in_flight(layout, rank);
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

/* ---- DualPipe (arXiv:2412.19437) ------------------------------------------------------------ */

/* (p/2 - 1)(F + 2I - W). In the V shape there are 2p stages, each half as long. */
static double dualpipe_bubble_s(const model_layout *layout, const pipeline_passes *passes)
{
    int pp = layout->pp;
    double stages = (pp * layout->vp / 2.0 - 1) / layout->vp;
    double share = 2 - passes->forward_share - 3 * passes->wgrad_share;
    return max(stages * share * passes->others_s / max_int(pp - 1, 1),
               unfilled_bubble_s(passes) / 2 * layout->vp);
}

static double dualpipe_in_flight(const model_layout *layout, int rank)
{
    (void)rank;
    return layout->pp + 1.0 / layout->vp;
}

static const char *dualpipe_caveat(const model_layout *layout, int micro_batches)
{
    if (micro_batches < 2 * layout->pp)
        return "DualPipe needs at least 2 x pp micro-batches";
    return layout->vp == 1 && micro_batches % 2 ? "DualPipe needs an even number of micro-batches"
                                                : NULL;
}

/* ---- Any schedule --------------------------------------------------------------------------- */

const pipeline_schedule *schedule_row(model_schedule schedule)
{
    static const pipeline_schedule rows[] = {SCHEDULES(ROW_AS_ENTRY)};
    return (unsigned)schedule < COUNT_OF(rows) ? &rows[schedule] : NULL;
}

double in_flight(const model_layout *layout, int micro_batches, int rank)
{
    return min(micro_batches, schedule_row(layout->schedule)->in_flight(layout, rank));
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

const char *schedule_caveat(const model_layout *layout, int micro_batches)
{
    const pipeline_schedule *schedule = schedule_row(layout->schedule);
    return schedule->caveat ? schedule->caveat(layout, micro_batches) : NULL;
}
