#include "schedules.h"

#include "models/arithmetic.h"

/* The slowest rank idles while one chunk passes through each of the other ranks. With fewer
 * micro-batches than ranks, it also waits for each to come back round for its next chunk. */
static double one_f_one_b_bubble_s(const model_layout *layout, int micro_batches, double slowest_s,
                                   double others_s)
{
    return max(others_s / layout->vp,
               others_s - (micro_batches - 1) * slowest_s * (1 - 1.0 / layout->vp));
}

/* A rank holds its warm-up forward passes and one more. A chunk counts as 1/vp of a micro-batch. */
static double one_f_one_b_in_flight(const model_layout *layout, int micro_batches, int rank)
{
    int pp = layout->pp;
    int vp = layout->vp;
    return min(micro_batches,
               vp == 1 ? pp - rank : (2.0 * (pp - rank - 1) + (vp - 1) * pp + 1) / vp);
}

static const char *one_f_one_b_broken_rule(const model_layout *layout)
{
    return layout->vp > 1 && layout->pp == 1 ? "interleaving needs pp above 1" : NULL;
}

static const char *one_f_one_b_caveat(const model_layout *layout, int micro_batches)
{
    if (layout->vp == 1 || micro_batches % layout->pp == 0)
        return NULL;
    return "the micro-batches are not a multiple of pp, which interleaving in Megatron-LM expects";
}

const pipeline_schedule *schedule_row(model_schedule schedule)
{
    static const pipeline_schedule rows[] = {SCHEDULES(ROW_AS_ENTRY)};
    return (unsigned)schedule < COUNT_OF(rows) ? &rows[schedule] : NULL;
}

model_schedule first_schedule(model_schedule asked)
{
    return asked == MODEL_SCHEDULE_AUTO ? MODEL_SCHEDULE_1F1B : asked;
}

/* With pp 1 all schedules are alike, so only the first is tried. */
bool next_schedule(model_schedule asked, model_layout *layout)
{
    if (asked != MODEL_SCHEDULE_AUTO || layout->pp == 1)
        return false;
    model_schedule next = layout->schedule + (layout->schedule + 1 == MODEL_SCHEDULE_AUTO ? 2 : 1);
    if (schedule_row(next))
        layout->schedule = next;
    return layout->schedule == next;
}
