/* The peak allocation: mixed precision with Adam, as Megatron-LM keeps it. */
#include "step.h"

#include "models/arithmetic.h"

enum {
    WEIGHT_BYTES = 2,    /* in FP8, a byte and its transpose */
    GRADIENT_BYTES = 4,  /* summed in FP32 */
    OPTIMIZER_BYTES = 12 /* an FP32 copy and two moments */
};

/* Forward passes that a rank runs before its first backward pass, in whole micro-batches. */
static double batches_in_flight(const step_basis *basis, int rank)
{
    int pp = basis->layout->pp;
    int vp = basis->layout->vp;
    double batches = micro_batch_count(basis->job, basis->layout);
    return min(batches, vp == 1 ? pp - rank : (2.0 * (pp - rank - 1) + (vp - 1) * pp + 1) / vp);
}

static weights largest_layer(const step_basis *basis, const pipeline_stage *held)
{
    const part_cost *parts = basis->costs->parts;
    weights layer = {0, 0};
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (held->parts[kind])
            layer = (weights){max(layer.dense, parts[kind].held.dense),
                              max(layer.routed, parts[kind].held.routed)};
    return layer;
}

static double activations_bytes(const step_basis *basis, const pipeline_stage *held)
{
    const part_cost *parts = basis->costs->parts;
    double saved_bytes = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        saved_bytes += held->parts[kind] * parts[kind].done.saved_bytes;
    /* The loss is gone before the first layer is recomputed. */
    return saved_bytes * batches_in_flight(basis, held->first_rank) +
           max(basis->costs->working_bytes,
               held->parts[PART_HEAD] * parts[PART_HEAD].done.saved_bytes);
}

static void stage_memory(const step_basis *basis, const pipeline_stage *held, model_step *step)
{
    const model_layout *layout = basis->layout;
    weights layer = largest_layer(basis, held);
    weights all = stage_weights(basis, held);
    double owned = owned_weights(basis, all);
    bool has_table = held->parts[PART_HEAD] || held->parts[PART_EMBEDDING];
    double table = has_table ? basis->costs->parts[PART_HEAD].held.dense : 0;
    if (layout->zero == MODEL_ZERO_FULL) {
        /* The layer or the interleaved chunk in use is whole, and so is the next. */
        int layers = layout->vp > 1 ? divide_up(stage_layers(held), layout->vp) : 1;
        double whole = layers * (layer.dense + layer.routed);
        step->weights_bytes = WEIGHT_BYTES * (owned + 2 * whole + table);
        step->gradients_bytes = GRADIENT_BYTES * owned + 2 * (whole + table);
    } else {
        /* With no distributed optimiser to cast them, FP8 weights are a copy beside the 16-bit
         * ones. */
        int copies = 1 + (job_is_fp8(basis->job) && layout->zero == MODEL_ZERO_REPLICATED);
        step->weights_bytes = copies * WEIGHT_BYTES * (all.dense + all.routed);
        /* A layer's and a table's gradients also pass through 16-bit buffers. */
        step->gradients_bytes =
            GRADIENT_BYTES * (all.dense + all.routed) + 2 * (layer.dense + table);
    }
    step->optimizer_bytes = OPTIMIZER_BYTES * owned;
    step->activations_bytes = activations_bytes(basis, held);
    step->memory_bytes = step->weights_bytes + step->gradients_bytes + step->optimizer_bytes +
                         step->activations_bytes;
}

void step_memory(const step_basis *basis, model_step *step)
{
    const pipeline_stage *stages = basis->split->stages;
    int fullest = 0;
    double most_bytes = 0;
    for (int i = 0; i < basis->split->count; i++) {
        stage_memory(basis, &stages[i], step);
        if (step->memory_bytes > most_bytes) {
            most_bytes = step->memory_bytes;
            fullest = i;
        }
    }
    if (fullest != basis->split->count - 1)
        stage_memory(basis, &stages[fullest], step);
    step->memory_limit_bytes = basis->job->asked.memory_limit_bytes;
    step->excess_bytes = max(step->memory_bytes - step->memory_limit_bytes, 0);
    step->fits = step->excess_bytes == 0;
}
