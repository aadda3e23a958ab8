/* Dividing a model's layers among the ranks of a pipeline. The layers are cut into pp x vp chunks
 * (virtual stages), which the schedule deals out to the ranks. */
#ifndef MODELS_TRAINING_STAGES_H
#define MODELS_TRAINING_STAGES_H

#include "job.h"
#include "schedules.h"

enum {
    END_SLOTS = 2, /* the embedding and the head may each take a layer's place in a chunk */
    MAX_STAGES = MAX_LAYERS + END_SLOTS
};

/* A run of neighbouring pipeline ranks that hold the same kinds of layer, and so cost the same. */
typedef struct pipeline_stage {
    int first_rank;
    int ranks;
    double parts[PART_KINDS]; /* how many of each kind a rank runs, in the mean micro-batch */
} pipeline_stage;

typedef struct stage_list {
    int vp;
    chunk_placement placement;
    int count;
    pipeline_stage stages[MAX_STAGES];
} stage_list;

/* How many chunks are one layer short, because the layers do not divide evenly. */
int short_chunks(int layers, int chunks);

/* The last chunk is shortened first, for the head; then the first; then those before the last. */
int chunk_layers(int layers, int chunks, int chunk);

/* How many of the last chunk's layers move to other chunks, to make room for what else it runs. So
 * chunk_layers() divides `layers` plus these, and the last chunk has this many fewer. */
int head_slots(const training_job *job, int chunks);

void stages_split(const training_job *job, const model_layout *layout, stage_list *list);

/* A mirrored rank holds each of its parts whole, though it runs it for half of the micro-batches.
 */
static inline int weight_copies(const stage_list *list)
{
    return list->placement == PLACE_MIRRORED ? 2 : 1;
}

int stage_layers(const pipeline_stage *stage);
int stage_routed_layers(const pipeline_stage *stage);

#endif
