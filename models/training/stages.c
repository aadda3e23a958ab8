#include "stages.h"

#include "models/arithmetic.h"

#include <string.h>

int spare_slots(int layers, int chunks)
{
    return divide_up(layers, chunks) * chunks - layers;
}

static bool is_short(int chunks, int spare, int chunk)
{
    return spare < END_SLOTS ? chunk >= chunks - spare : chunk == 0 || chunk > chunks - spare;
}

int chunk_layers(int layers, int chunks, int chunk)
{
    return divide_up(layers, chunks) - is_short(chunks, spare_slots(layers, chunks), chunk);
}

void stages_split(const architecture *model, int pp, int vp, stage_list *list)
{
    pipeline_stage *stages = list->stages;
    memset(stages, 0, (size_t)pp * sizeof *stages);
    int chunks = pp * vp;
    int most = divide_up(model->layers, chunks);
    int spare = spare_slots(model->layers, chunks);
    const unsigned char *kind = model->kinds;
    for (int round = 0; round < vp; round++)
        for (int rank = 0; rank < pp; rank++)
            for (int left = most - is_short(chunks, spare, round * pp + rank); left > 0; left--)
                stages[rank].parts[*kind++]++;
    stages[0].parts[PART_EMBEDDING] = stages[pp - 1].parts[PART_HEAD] = 1;

    list->vp = vp;
    list->count = 0;
    for (int rank = 0; rank < pp; rank++) {
        if (rank == 0 ||
            memcmp(stages[list->count - 1].parts, stages[rank].parts, sizeof stages->parts) != 0) {
            stages[list->count] = stages[rank];
            stages[list->count++].first_rank = (short)rank;
        }
        stages[list->count - 1].ranks++;
    }
}

int stage_layers(const pipeline_stage *held)
{
    int layers = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        layers += held->parts[kind];
    return layers;
}
