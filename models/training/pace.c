#include "pace.h"

weights stage_weights(const step_basis *basis, const pipeline_stage *held)
{
    const architecture *model = basis->job->model;
    weights sum = {0, 0};
    for (int kind = 0; kind < PART_KINDS; kind++) {
        sum.dense += held->parts[kind] * basis->costs->parts[kind].held.dense;
        sum.routed += held->parts[kind] * basis->costs->parts[kind].held.routed;
    }
    if (model->tied && basis->layout->pp == 1)
        sum.dense -= (double)model->vocabulary * model->hidden / basis->layout->tp;
    return sum;
}

double owned_weights(const step_basis *basis, weights held)
{
    const mesh_group *groups = basis->costs->calls.mesh->groups;
    if (basis->layout->zero == MODEL_ZERO_REPLICATED)
        return held.dense + held.routed;
    return held.dense / groups[GROUP_DATA].ranks + held.routed / groups[GROUP_EXPERT_DATA].ranks;
}

pace find_pace(const step_basis *basis)
{
    const part_cost *parts = basis->costs->parts;
    const pipeline_stage *stages = basis->split->stages;
    pace found = {.batches = micro_batch_count(basis->job, basis->layout),
                  .slowest = stages,
                  .heaviest = stages};
    for (const pipeline_stage *held = stages; held < stages + basis->split->count; held++) {
        double time_s = 0;
        for (int kind = 0; kind < PART_KINDS; kind++)
            time_s += held->parts[kind] * part_s(&parts[kind]);
        found.all_ranks_s += held->ranks * time_s;
        if (time_s > found.slowest_s) {
            found.slowest = held;
            found.slowest_s = time_s;
        }
        weights own = stage_weights(basis, held);
        if (own.dense + own.routed > found.most_held.dense + found.most_held.routed) {
            found.heaviest = held;
            found.most_held = own;
        }
    }
    return found;
}

/* It idles while a chunk's worth of work passes through each of the others; and with few
 * micro-batches, for as long as one takes to pass through them all. */
double bubble_s(const step_basis *basis, const pace *found, double delay_s)
{
    const model_layout *layout = basis->layout;
    if (layout->pp == 1)
        return 0;
    double slowest_s = found->slowest_s + delay_s;
    double others_s = found->all_ranks_s - found->slowest_s + (layout->pp - 1) * delay_s;
    return max(others_s / layout->vp,
               others_s - (found->batches - 1) * slowest_s * (1 - 1.0 / layout->vp));
}
