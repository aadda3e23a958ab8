/* What a micro-batch costs in each kind of layer, in the embedding and in the head. */
#ifndef MODELS_TRAINING_PARTS_H
#define MODELS_TRAINING_PARTS_H

#include "work.h"

typedef struct part_cost {
    work done;
    double pass_s[PASSES]; /* compute, exposed traffic and waiting for the host */
    double host_s;
    weights held;
} part_cost;

/* It depends on neither vp nor the sharding. Parts that the model lacks are zero. */
typedef struct part_costs {
    part_cost parts[PART_KINDS];
    double working_bytes; /* activations of the one layer that is being run */
    traffic calls;        /* those within the parts, and between stages */

    model_dispatch dispatch;
    double routed_rows;
} part_costs;

/* `mesh` must outlive the costs. */
void parts_cost(const training_job *job, const model_layout *layout, const device_mesh *mesh,
                part_costs *costs);

/* The same for a layout that differs from the last only in `recompute`, so that its calls stand. */
void parts_cost_again(const training_job *job, const model_layout *layout, part_costs *costs);

static inline double part_s(const part_cost *part)
{
    return part->pass_s[FORWARD] + part->pass_s[BACKWARD];
}

#endif
