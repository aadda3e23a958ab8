/* Pipeline schedules. Each cuts the layers into pp x vp chunks (virtual stages), deals those out to
 * the ranks, and runs the micro-batches through them in its own order. */
#ifndef MODELS_TRAINING_SCHEDULES_H
#define MODELS_TRAINING_SCHEDULES_H

#include "job.h"
#include "models/enum_table.h"

enum {
    END_SLOTS = 2, /* the embedding and the head may each take a layer's place in a chunk */
    MAX_STAGES = MAX_LAYERS + END_SLOTS
};

/* Which rank runs each of the pp x vp chunks of layers. */
typedef enum chunk_placement {
    PLACE_IN_TURN,  /* chunk c is on rank c mod pp */
    PLACE_IN_V,     /* rank r has the chunks r and 2 pp - 1 - r */
    PLACE_MIRRORED, /* rank r has chunks r and pp - 1 - r, each for half of the micro-batches */
    PLACEMENTS
} chunk_placement;

/* One micro-batch's forward and backward passes. */
typedef struct pipeline_passes {
    int micro_batches;
    double slowest_s;     /* on the slowest rank */
    double others_s;      /* on all the other ranks together */
    double forward_share; /* of those times */
    double wgrad_share;   /* the weights' gradients, which are part of the backward pass */
    double kept_share;    /* of the saved activations: those that the weights' gradients need */
} pipeline_passes;

typedef struct pipeline_schedule {
    const char *word;
    const char *help;
    int vp; /* the chunks on each rank; 0 if there may be any number */
    chunk_placement placement;
    int in_flight_per_pp; /* a rank holds this x pp micro-batches; 0 if only those of its warm-up */
    /* The slowest rank's idle time in a step. The search counts on more micro-batches never
     * lengthening it. */
    double (*bubble_s)(const model_layout *layout, const pipeline_passes *passes);
} pipeline_schedule;

/* A row's function is in schedules.c. */
/* clang-format off */
#define SCHEDULES(ROW) \
    ROW(MODEL_SCHEDULE_1F1B, "1f1b", "one forward pass, then one backward pass; interleaved when vp is above 1", \
        0, PLACE_IN_TURN, 0, one_f_one_b_bubble_s) \
    ROW(MODEL_SCHEDULE_AUTO, "auto", "try every schedule", .vp = 0) \
    ROW(MODEL_SCHEDULE_ZB_1P, "zb-1p", "zero-bubble, in the memory of 1f1b", \
        1, PLACE_IN_TURN, 1, zero_bubble_s) \
    ROW(MODEL_SCHEDULE_ZB_2P, "zb-2p", "zero-bubble, in twice that memory", \
        1, PLACE_IN_TURN, 2, zero_bubble_s) \
    ROW(MODEL_SCHEDULE_ZB_V, "zb-v", "zero-bubble, with two chunks on each rank", \
        2, PLACE_IN_V, 1, zero_bubble_v_s) \
    ROW(MODEL_SCHEDULE_DUALPIPE, "dualpipe", "fed from both ends, with two stages' weights on each rank", \
        1, PLACE_MIRRORED, 1, dualpipe_bubble_s) \
    ROW(MODEL_SCHEDULE_DUALPIPE_V, "dualpipe-v", "DualPipe folded into two chunks on each rank, with no copy of the weights", \
        2, PLACE_IN_V, 1, dualpipe_bubble_s) \
    ROW(MODEL_SCHEDULE_SUPPORTED, "supported", "try those that the framework has", .vp = 0)
/* clang-format on */

/* A run of neighbouring pipeline ranks that hold the same kinds of layer, and so cost the same. */
typedef struct pipeline_stage {
    int first_rank;
    int ranks;
    int layers; /* on each rank */
    int routed_layers;
    double parts[PART_KINDS]; /* how many of each kind a rank runs, in the mean micro-batch */
} pipeline_stage;

typedef struct stage_list {
    int vp;
    int copies; /* of each part: a mirrored rank runs its copy for half of the micro-batches */
    int count;
    pipeline_stage stages[MAX_STAGES];
} stage_list;

/* Returns NULL for an unknown value. */
const pipeline_schedule *schedule_row(model_schedule schedule);

/* The most micro-batches whose activations a pipeline rank holds at once. */
double in_flight(const training_job *job, const model_layout *layout, int rank);

/* A lower bound on the bubble for any model, in units of one micro-batch's time on a rank. */
double min_bubble_batches(const model_layout *layout);

/* Why the schedule cannot run the layout, in which open fields are 0; NULL if it can. */
const char *schedule_broken_rule(const model_layout *layout);

/* Why frameworks would refuse a layout that can run; NULL if they would not. */
const char *schedule_caveat(const training_job *job, const model_layout *layout);

/* How many chunks are one layer short, because the layers do not divide evenly. */
int short_chunks(int layers, int chunks);

/* The last chunk is shortened first, for the head; then the first; then those before the last. */
int chunk_layers(int layers, int chunks, int chunk);

/* How many of the last chunk's layers move to other chunks, to make room for what else it runs. So
 * chunk_layers() divides `layers` plus these, and the last chunk has this many fewer. */
int head_slots(const training_job *job, int chunks);

void stages_split(const training_job *job, const model_layout *layout, stage_list *list);

/* These always run one micro-batch's forward pass beside another's backward pass. */
static inline bool is_dualpipe(model_schedule schedule)
{
    return schedule == MODEL_SCHEDULE_DUALPIPE || schedule == MODEL_SCHEDULE_DUALPIPE_V;
}

/* Whether the value leaves the schedule to be chosen. */
static inline bool schedule_is_open(model_schedule schedule)
{
    return schedule == MODEL_SCHEDULE_AUTO || schedule == MODEL_SCHEDULE_SUPPORTED;
}

#endif
