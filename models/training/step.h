/* A whole training step, from the costs of its parts and their places in the pipeline. */
#ifndef MODELS_TRAINING_STEP_H
#define MODELS_TRAINING_STEP_H

#include "parts.h"
#include "stages.h"

/* A layout with nothing left open, and what follows from it. */
typedef struct step_basis {
    const training_job *job;
    const model_layout *layout;
    const part_costs *costs;
    const stage_list *split;
} step_basis;

/* Every call of a step, on the rank that sets the pace. */
typedef struct ledger {
    traffic calls;
    double counts[PURPOSES];
    double exposed_s[PURPOSES];
} ledger;

weights stage_weights(const step_basis *basis, const pipeline_stage *held);

/* Those whose optimiser state a rank keeps. */
double owned_weights(const step_basis *basis, weights held);

/* No split or sharding makes the step quicker than this. */
double step_floor_s(const step_basis *basis);

/* Each fills in its own fields of `step`. */
void step_memory(const step_basis *basis, model_step *step);
void step_time(const step_basis *basis, model_step *step, ledger *book);

#endif
