/* The peak memory of a training step, in mixed precision with Adam, as Megatron-LM allocates it. */
#include "step.h"

#include "schedules.h"

/* For each weight that a rank owns: two moments, and the FP32 copy if there is one. */
static double optimizer_bytes(model_optimizer_state state)
{
    switch (state) {
    case MODEL_OPTIMIZER_STATE_FP32:
        return 4 + 2 * 4;
    case MODEL_OPTIMIZER_STATE_BF16_MOMENTS:
        return 4 + 2 * 2;
    case MODEL_OPTIMIZER_STATE_BF16:
        return 2 * 2;
    }
    return 0;
}

/* FP8 and FP4 weights are held twice, by rows and by columns. They replace the 16-bit weights only
 * where the optimiser is sharded, and sends them already cast. */
static double weight_bytes(const step_inputs *inputs)
{
    if (!job_is_fp8(inputs->job))
        return 2;
    return 2 * job_recipe(inputs->job)->value_bytes +
           (inputs->layout->zero == MODEL_ZERO_REPLICATED ? 2 : 0);
}

static weight_count largest_layer(const step_inputs *inputs, const pipeline_stage *stage)
{
    const part_cost *parts = inputs->costs->parts;
    weight_count layer = {0, 0};
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (stage->parts[kind] > 0)
            layer = (weight_count){max(layer.dense, parts[kind].weights.dense),
                                   max(layer.routed, parts[kind].weights.routed)};
    return layer;
}

/* The gradient of a compiled pipeline runs every forward pass before the first backward pass. */
static double held_micro_batches(const step_inputs *inputs, const pipeline_stage *stage)
{
    const model_layout *layout = inputs->layout;
    int micro_batches = micro_batch_count(inputs->job, layout);
    if (inputs->job->framework->is_compiled && layout->pp > 1 &&
        layout->schedule == MODEL_SCHEDULE_1F1B)
        return micro_batches;
    return in_flight(layout, micro_batches, stage->first_rank);
}

/* A recomputed layer saves only its input, and brings back the rest when its turn comes. */
static double activations_bytes(const step_inputs *inputs, const pipeline_stage *stage)
{
    const part_costs *costs = inputs->costs;
    const model_layout *layout = inputs->layout;
    double input_bytes = 2 * costs->batch.norm_tokens * inputs->job->model->hidden;
    double dropped = dropped_share(inputs, stage);
    double saved_bytes = 0;
    double running_bytes = 0; /* the most that one layer adds while its backward pass runs */
    for (int kind = 0; kind < LAYER_KINDS; kind++) {
        const work *layer = &costs->parts[kind].work;
        if (stage->parts[kind] == 0)
            continue;
        saved_bytes +=
            stage->parts[kind] * (dropped * input_bytes + (1 - dropped) * layer->saved_bytes);
        /* With EP overlap, a forward pass allocates a layer before the backward pass frees one. */
        int layers = (dropped > 0) + (layout->ep_overlap == MODEL_TOGGLE_ON);
        running_bytes = max(running_bytes, layer->working_bytes + layers * layer->saved_bytes);
    }
    /* The logits are freed before the first layer's backward pass, so only the larger counts. */
    double head_bytes = stage->parts[PART_HEAD] > 0 ? costs->parts[PART_HEAD].work.saved_bytes : 0;
    return saved_bytes * held_micro_batches(inputs, stage) + max(running_bytes, head_bytes);
}

/* Sets the bytes of the weights, their gradients and the optimiser's state. */
static void state_memory(const step_inputs *inputs, const pipeline_stage *stage, model_step *step)
{
    const model_layout *layout = inputs->layout;
    const model_job *job = &inputs->job->settings;
    weight_count layer = largest_layer(inputs, stage);
    weight_count all = stage_weights(inputs, stage);
    double owned = owned_weights(inputs, all);
    bool has_vocabulary = stage->parts[PART_HEAD] + stage->parts[PART_EMBEDDING] > 0;
    double vocabulary = has_vocabulary ? inputs->costs->parts[PART_HEAD].weights.dense : 0;
    /* FSDP keeps the current layer, or interleaved chunk, gathered, and prefetches the next. */
    int layers = layout->vp > 1 ? divide_up(stage_layers(stage), layout->vp) : 1;
    double gathered = layers * (layer.dense + layer.routed);
    double held = all.dense + all.routed;
    model_zero zero = zero_in_effect(inputs->job, layout);
    bool shards_weights = zero == MODEL_ZERO_FULL;
    step->weights_bytes =
        weight_bytes(inputs) * (shards_weights ? owned + 2 * gathered + vocabulary : held);
    /* The gradients of one layer and of the vocabulary also pass through 16-bit buffers. */
    if (shards_weights || zero == MODEL_ZERO_GRADIENTS)
        step->gradients_bytes = summed_gradient_bytes(job) * owned + 2 * (gathered + vocabulary);
    else
        step->gradients_bytes = summed_gradient_bytes(job) * held + 2 * (layer.dense + vocabulary);
    step->optimizer_bytes = optimizer_bytes(job->optimizer_state) * owned;
}

static void stage_memory(const step_inputs *inputs, const pipeline_stage *stage, model_step *step)
{
    state_memory(inputs, stage, step);
    step->activations_bytes = activations_bytes(inputs, stage);
    step->memory_bytes = step->weights_bytes + step->gradients_bytes + step->optimizer_bytes +
                         step->activations_bytes;
}

/* The state follows from the settings. What is uncertain is which activations the kernels save. */
static void judge_memory(const training_job *job, model_step *step)
{
    double spread = 1 + job->accelerator->training.activation_error;
    double state_bytes = step->memory_bytes - step->activations_bytes;
    step->low_memory_bytes = state_bytes + step->activations_bytes / spread;
    step->high_memory_bytes = state_bytes + step->activations_bytes * spread;
    step->memory_limit_bytes = job->settings.memory_limit_bytes;
    step->excess_bytes = max(step->memory_bytes - step->memory_limit_bytes, 0);
    step->fits = step->excess_bytes == 0;
    step->tight = step->fits && step->high_memory_bytes > step->memory_limit_bytes;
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
    judge_memory(inputs->job, step);
}
