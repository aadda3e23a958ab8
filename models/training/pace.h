/* A micro-batch's way through the pipeline, before any traffic between its ranks or replicas. */
#ifndef MODELS_TRAINING_PACE_H
#define MODELS_TRAINING_PACE_H

#include "models/arithmetic.h"
#include "parts.h"
#include "stages.h"

/* A layout with nothing left open, and what follows from it. */
typedef struct step_basis {
    const training_job *job;
    const model_layout *layout;
    const part_costs *costs;
    const stage_list *split;
} step_basis;

/* The micro-batches that pass through a chunk in a row. */
static inline int round_batches(const step_basis *basis)
{
    const model_layout *layout = basis->layout;
    return layout->vp > 1 ? min_int(micro_batch_count(basis->job, layout), layout->pp) : 1;
}

/* It does not depend on the sharding. */
typedef struct pace {
    int batches;
    const pipeline_stage *slowest;
    double slowest_s;
    double all_ranks_s;
    const pipeline_stage *heaviest;
    weights most_held;
} pace;

weights stage_weights(const step_basis *basis, const pipeline_stage *held);

/* Those whose optimiser state a rank keeps. */
double owned_weights(const step_basis *basis, weights held);

pace find_pace(const step_basis *basis);

/* The slowest rank's idle time, when each rank holds a micro-batch up for a further `delay_s`. */
double bubble_s(const step_basis *basis, const pace *found, double delay_s);

/* No sharding makes the step quicker than this. */
static inline double step_floor_s(const step_basis *basis, const pace *found)
{
    return found->batches * found->slowest_s + bubble_s(basis, found, 0);
}

#endif
