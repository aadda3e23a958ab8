/* Pipeline schedules: one row holds all that the planner knows about each. */
#ifndef MODELS_TRAINING_SCHEDULES_H
#define MODELS_TRAINING_SCHEDULES_H

#include "models/enum_table.h"

#include <flitwise/model.h>

typedef struct pipeline_schedule {
    const char *word;
    const char *help;
    const char *megatron_flags; /* "" if none is needed; NULL if Megatron-LM lacks the schedule */

    /* The slowest rank's idle time in a step. One micro-batch's forward and backward passes take
     * `slowest_s` on that rank, and `others_s` on all the other ranks together. The search counts
     * on more micro-batches never lengthening it. */
    double (*bubble_s)(const model_layout *layout, int micro_batches, double slowest_s,
                       double others_s);
    /* The most micro-batches whose activations a pipeline rank holds at once. */
    double (*in_flight)(const model_layout *layout, int micro_batches, int rank);
    /* Why the schedule cannot run the layout, in which open fields are 0; NULL if it can. */
    const char *(*broken_rule)(const model_layout *layout);
    /* Why frameworks would refuse a layout that can run; NULL if they would not. The search skips
     * such a layout, unless its vp is given. It is then timed, with this as a note. */
    const char *(*caveat)(const model_layout *layout, int micro_batches);
} pipeline_schedule;

/* A row's functions are in schedules.c. */
/* clang-format off */
#define SCHEDULES(ROW) \
    ROW(MODEL_SCHEDULE_1F1B, "1f1b", "one forward pass, then one backward pass; interleaved when vp is above 1", \
        "", one_f_one_b_bubble_s, one_f_one_b_in_flight, one_f_one_b_broken_rule, one_f_one_b_caveat) \
    ROW(MODEL_SCHEDULE_AUTO, "auto", "try every schedule", .megatron_flags = NULL) \
    ROW(MODEL_SCHEDULE_ZB_1P, "zb-1p", "zero-bubble, in the memory of 1f1b", \
        NULL, one_f_one_b_bubble_s, one_f_one_b_in_flight, one_f_one_b_broken_rule, one_f_one_b_caveat) \
    ROW(MODEL_SCHEDULE_ZB_2P, "zb-2p", "zero-bubble, in twice that memory", \
        NULL, one_f_one_b_bubble_s, one_f_one_b_in_flight, one_f_one_b_broken_rule, one_f_one_b_caveat) \
    ROW(MODEL_SCHEDULE_ZB_V, "zb-v", "zero-bubble, with two chunks on each rank", \
        NULL, one_f_one_b_bubble_s, one_f_one_b_in_flight, one_f_one_b_broken_rule, one_f_one_b_caveat) \
    ROW(MODEL_SCHEDULE_DUALPIPE, "dualpipe", "fed from both ends, with two stages on each rank", \
        NULL, one_f_one_b_bubble_s, one_f_one_b_in_flight, one_f_one_b_broken_rule, one_f_one_b_caveat)
/* clang-format on */

/* Returns NULL for an unknown value. */
const pipeline_schedule *schedule_row(model_schedule schedule);

/* These visit the schedule that was asked for or, for MODEL_SCHEDULE_AUTO, each schedule in turn.
 * next_schedule() moves `layout->schedule` on, and returns false when none is left. */
model_schedule first_schedule(model_schedule asked);
bool next_schedule(model_schedule asked, model_layout *layout);

#endif
