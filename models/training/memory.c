/* The peak memory of a training step, in mixed precision with Adam, as Megatron-LM allocates it. */
#include "step.h"

#include "schedules.h"

enum {
    WEIGHT_BYTES = 2,    /* 16 bits, or an FP8 byte and its transposed copy */
    GRADIENT_BYTES = 4,  /* summed in FP32 */
    OPTIMIZER_BYTES = 12 /* an FP32 copy and two moments */
};

static weight_count largest_layer(const step_inputs *inputs, const pipeline_stage *stage)
{
    const part_cost *parts = inputs->costs->parts;
    weight_count layer = {0, 0};
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (stage->parts[kind])
            layer = (weight_count){max(layer.dense, parts[kind].weights.dense),
                                   max(layer.routed, parts[kind].weights.routed)};
    return layer;
}

static double activations_bytes(const step_inputs *inputs, const pipeline_stage *stage)
{
    const part_cost *parts = inputs->costs->parts;
    double saved_bytes = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        saved_bytes += stage->parts[kind] * parts[kind].work.saved_bytes;
    int micro_batches = micro_batch_count(inputs->job, inputs->layout);
    /* The logits are freed before the first layer is recomputed, so only the larger counts. */
    return saved_bytes * in_flight(inputs->layout, micro_batches, stage->first_rank) +
           max(inputs->costs->recomputed_bytes,
               stage->parts[PART_HEAD] * parts[PART_HEAD].work.saved_bytes);
}

static void stage_memory(const step_inputs *inputs, const pipeline_stage *stage, model_step *step)
{
    const model_layout *layout = inputs->layout;
    weight_count layer = largest_layer(inputs, stage);
    weight_count all = stage_weights(inputs, stage);
    double owned = owned_weights(inputs, all);
    bool has_vocabulary = stage->parts[PART_HEAD] || stage->parts[PART_EMBEDDING];
    double vocabulary = has_vocabulary ? inputs->costs->parts[PART_HEAD].weights.dense : 0;
    if (layout->zero == MODEL_ZERO_FULL) {
        /* FSDP keeps the current layer, or interleaved chunk, gathered, and prefetches the next. */
        int layers = layout->vp > 1 ? divide_up(stage_layers(stage), layout->vp) : 1;
        double gathered = layers * (layer.dense + layer.routed);
        step->weights_bytes = WEIGHT_BYTES * (owned + 2 * gathered + vocabulary);
        step->gradients_bytes = GRADIENT_BYTES * owned + 2 * (gathered + vocabulary);
    } else {
        /* Without a distributed optimiser, FP8 weights are kept as well as the 16-bit ones. */
        int copies = 1 + (job_is_fp8(inputs->job) && layout->zero == MODEL_ZERO_REPLICATED);
        step->weights_bytes = copies * WEIGHT_BYTES * (all.dense + all.routed);
        /* The gradients of one layer and of the vocabulary also pass through 16-bit buffers. */
        step->gradients_bytes =
            GRADIENT_BYTES * (all.dense + all.routed) + 2 * (layer.dense + vocabulary);
    }
    step->optimizer_bytes = OPTIMIZER_BYTES * owned;
    step->activations_bytes = activations_bytes(inputs, stage);
    step->memory_bytes = step->weights_bytes + step->gradients_bytes + step->optimizer_bytes +
                         step->activations_bytes;
}

void step_memory(const step_inputs *inputs, model_step *step)
{
    const pipeline_stage *stages = inputs->split->stages;
    int fullest = 0;
    double max_bytes = 0;
    for (int i = 0; i < inputs->split->count; i++) {
        stage_memory(inputs, &stages[i], step);
        if (step->memory_bytes > max_bytes) {
            max_bytes = step->memory_bytes;
            fullest = i;
        }
    }
    if (fullest != inputs->split->count - 1) /* `step` now holds the last stage's figures */
        stage_memory(inputs, &stages[fullest], step);
    step->memory_limit_bytes = inputs->job->settings.memory_limit_bytes;
    step->excess_bytes = max(step->memory_bytes - step->memory_limit_bytes, 0);
    step->fits = step->excess_bytes == 0;
}
