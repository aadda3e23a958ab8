/* The time and the weights of each stage of a pipeline, before PP and DP communication. */
#ifndef MODELS_TRAINING_PIPELINE_H
#define MODELS_TRAINING_PIPELINE_H

#include "models/arithmetic.h"
#include "parts.h"
#include "stages.h"

/* What a step is computed from: a layout with every field set, its costs, and its stages. */
typedef struct step_inputs {
    const training_job *job;
    const model_layout *layout;
    const part_costs *costs;
    const stage_list *split; /* which layers each pipeline rank holds */
} step_inputs;

/* Stage times and weights. No ZeRO stage changes them, so a search reuses them. */
typedef struct pipeline_timing {
    int micro_batches;
    const pipeline_stage *slowest;
    double slowest_s;   /* one micro-batch's two passes on a rank of that stage */
    double all_ranks_s; /* the same, summed over all pp ranks */
    double forward_s;   /* the part of slowest_s in the forward pass */
    double wgrad_s;     /* and the part that makes the weights' gradients */
    double
        kept_share; /* of that stage's saved activations: those that the weights' gradients need */
    const pipeline_stage *heaviest; /* the stage with the most weights on a rank */
    weight_count heaviest_weights;
} pipeline_timing;

/* How often a rank of the stage runs a pass of this kind of part in a micro-batch. That includes
 * the forward passes that it repeats when only some layers are recomputed. */
double passes_run(const step_inputs *inputs, const pipeline_stage *stage, int kind, int pass);

pipeline_timing time_pipeline(const step_inputs *inputs);

/* The slowest rank's idle time in a step, when communication holds each micro-batch up for a
 * further `delay_s` on every rank. */
double bubble_s(const step_inputs *inputs, const pipeline_timing *timing, double delay_s);

/* The weights that one rank of the stage computes with, before any ZeRO sharding. */
weight_count stage_weights(const step_inputs *inputs, const pipeline_stage *stage);

/* How many of a rank's `weights` it owns the optimiser state of. */
double owned_weights(const step_inputs *inputs, weight_count weights);

/* The share of the stage's activations that recomputation drops, beyond its cheap operations'. */
double dropped_share(const step_inputs *inputs, const pipeline_stage *stage);

/* With interleaving, a rank runs a group of this many micro-batches through one of its chunks
 * before it turns to the next chunk. */
static inline int micro_batch_group(const step_inputs *inputs)
{
    const model_layout *layout = inputs->layout;
    return layout->vp > 1 ? min_int(micro_batch_count(inputs->job, layout), layout->pp) : 1;
}

#endif
