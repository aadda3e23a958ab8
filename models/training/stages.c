#include "stages.h"

#include "models/arithmetic.h"
#include "models/transformer/totals.h"

#include <math.h>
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

/* Adds one layer, the embedding or the head to the rank or ranks that run its chunk. */
static void place_part(stage_list *list, int pp, int chunk, int kind)
{
    int rank = list->placement == PLACE_IN_V && chunk >= pp ? 2 * pp - 1 - chunk : chunk % pp;
    list->stages[rank].parts[kind] += 1.0 / weight_copies(list);
    if (list->placement == PLACE_MIRRORED)
        list->stages[pp - 1 - rank].parts[kind] += 1.0 / weight_copies(list);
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
    pipeline_stage *stages = list->stages;
    list->count = 0;
    for (int rank = 0; rank < pp; rank++) {
        if (rank == 0 || !have_same_parts(&stages[list->count - 1], &stages[rank])) {
            stages[list->count] = stages[rank];
            stages[list->count++].first_rank = rank;
        }
        stages[list->count - 1].ranks++;
    }
}

/* Each depth of multi-token prediction takes two slots: its layer's and its head's. A framework
 * that balances its stages counts the head as the layers that have as many weights. */
int head_slots(const training_job *job, int chunks)
{
    const architecture *model = job->model;
    int slots = 2 * job->settings.mtp;
    if (job->framework->balances_stages) {
        double head = (double)model->hidden * model->vocabulary;
        weight_count layer = part_weights(model, model->kinds[model->layers - 1], 1, 1);
        slots += (int)lround(min(head / (layer.dense + layer.routed), MAX_LAYERS));
    }
    while (chunk_layers(model->layers + slots, chunks, chunks - 1) < slots)
        slots--;
    return slots;
}

void stages_split(const training_job *job, const model_layout *layout, stage_list *list)
{
    const architecture *model = job->model;
    int pp = layout->pp;
    int chunks = pp * layout->vp;
    list->vp = layout->vp;
    list->placement = schedule_row(layout->schedule)->placement;
    memset(list->stages, 0, (size_t)pp * sizeof *list->stages);
    int slots = model->layers + head_slots(job, chunks);
    for (int chunk = 0, layer = 0; chunk < chunks; chunk++)
        for (int left = chunk_layers(slots, chunks, chunk); left > 0 && layer < model->layers;
             left--)
            place_part(list, pp, chunk, model->kinds[layer++]);
    for (int depth = 0; depth < job->settings.mtp; depth++)
        place_part(list, pp, chunks - 1, model->kinds[model->layers - 1]);
    place_part(list, pp, 0, PART_EMBEDDING);
    place_part(list, pp, chunks - 1, PART_HEAD);
    merge_ranks(list, pp);
}

int stage_layers(const pipeline_stage *stage)
{
    double layers = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        layers += stage->parts[kind];
    return (int)ceil(layers);
}

int stage_routed_layers(const pipeline_stage *stage)
{
    double layers = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        layers += kind & LAYER_ROUTED ? stage->parts[kind] : 0;
    return (int)ceil(layers);
}
