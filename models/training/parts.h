/* What a micro-batch costs in each part of a model: each kind of layer, the embedding, the head. */
#ifndef MODELS_TRAINING_PARTS_H
#define MODELS_TRAINING_PARTS_H

#include "models/transformer/totals.h"
#include "work.h"

typedef struct part_cost {
    work work;
    double pass_s[PASSES]; /* compute, exposed communication and waiting for the host */
    double host_s[PASSES]; /* the last of those */
    double hidden_ep_s;    /* what a micro-batch adds to those if no other hides its EP traffic */
    weight_count weights;  /* on one rank */
} part_cost;

/* The costs of all parts. They do not depend on vp, the schedule or the ZeRO stage. */
typedef struct part_costs {
    part_cost parts[PART_KINDS]; /* zero for a kind that the model lacks */
    call_table calls;            /* all but the data-parallel ones */
    micro_batch batch;
} part_costs;

/* `mesh` must outlive the costs. They also point into themselves, so they cannot be copied. */
void cost_parts(const training_job *job, const model_layout *layout, const device_mesh *mesh,
                part_costs *costs);

/* Updates the costs after a change to the layout's `recompute` alone, which alters no call. */
void cost_layers(const model_layout *layout, part_costs *costs);

#endif
