/* Dealing the layers out to a pipeline's ranks. */
#ifndef MODELS_TRAINING_STAGES_H
#define MODELS_TRAINING_STAGES_H

#include "transformer.h"

enum {
    END_SLOTS = 2, /* the embedding and the head may each take a layer's place */
    MAX_STAGES = MAX_LAYERS + END_SLOTS
};

/* Neighbouring pipeline ranks that hold the same. */
typedef struct pipeline_stage {
    short first_rank;
    short ranks;
    short parts[PART_KINDS];
} pipeline_stage;

typedef struct stage_list {
    int vp;
    int count;
    pipeline_stage stages[MAX_STAGES];
} stage_list;

/* Places that are left over when each of the pp x vp chunks has room for as many layers. */
int spare_slots(int layers, int chunks);

/* Chunk c runs on rank c mod pp. The last chunk, then the first, then those before the last are a
 * layer short. */
int chunk_layers(int layers, int chunks, int chunk);

void stages_split(const architecture *model, int pp, int vp, stage_list *list);

int stage_layers(const pipeline_stage *held);

#endif
