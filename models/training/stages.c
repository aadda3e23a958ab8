#include "stages.h"

#include "models/arithmetic.h"

#include <string.h>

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

void stages_split(const architecture *model, int pp, int vp, stage_list *list)
{
    pipeline_stage *stages = list->stages;
    memset(stages, 0, (size_t)pp * sizeof *stages);
    const unsigned char *kind = model->kinds;
    for (int chunk = 0; chunk < pp * vp; chunk++)
        for (int left = chunk_layers(model->layers, pp * vp, chunk); left > 0; left--)
            stages[chunk % pp].parts[*kind++]++;
    stages[0].parts[PART_EMBEDDING] = stages[pp - 1].parts[PART_HEAD] = 1;

    /* Neighbouring ranks that hold the same parts are merged, in place. */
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

int stage_layers(const pipeline_stage *stage)
{
    int layers = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        layers += stage->parts[kind];
    return layers;
}

int stage_routed_layers(const pipeline_stage *stage)
{
    int layers = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        layers += kind & LAYER_ROUTED ? stage->parts[kind] : 0;
    return layers;
}
