/* The peak memory of a training step, in mixed precision with Adam, as Megatron-LM allocates it. */
#include "step.h"

/* For each weight that a rank owns: the FP32 copy if there is one, and two moments. */
static const double OPTIMIZER_BYTES[] = {
    [MODEL_OPTIMIZER_STATE_FP32] = 4 + 2 * 4,
    [MODEL_OPTIMIZER_STATE_BF16] = 2 * 2,
    [MODEL_OPTIMIZER_STATE_BF16_MOMENTS] = 4 + 2 * 2,
};

weight_count stage_weights(const training_step *step, const pipeline_stage *stage)
{
    const architecture *model = step->job->model;
    weight_count sum = {0, 0};
    for (int kind = 0; kind < PART_KINDS; kind++) {
        double held = step->split->copies * stage->parts[kind];
        sum.dense += held * step->parts[kind].weights.dense;
        sum.routed += held * step->parts[kind].weights.routed;
    }
    /* A tied embedding and head on one rank share their table. */
    if (model->tied && stage->parts[PART_EMBEDDING] && stage->parts[PART_HEAD])
        sum.dense -= table_weights(model, step->layout.tp);
    return sum;
}

double owned_weights(const training_step *step, weight_count weights)
{
    const mesh_group *groups = step->mesh.groups;
    if (step->layout.zero == MODEL_ZERO_REPLICATED)
        return weights.dense + weights.routed;
    return (weights.dense / groups[GROUP_DATA].ranks +
            weights.routed / groups[GROUP_EXPERT_DATA].ranks) /
           step->split->copies; /* DualPipe's two copies share one optimiser */
}

/* FP8 and FP4 weights are held twice, by rows and by columns. They replace the 16-bit weights only
 * where the optimiser is sharded, and sends them already cast. */
static double weight_bytes(const training_step *step)
{
    if (!step->job->is_fp8)
        return 2;
    return 2 * step->job->recipe.value_bytes + (step->layout.zero == MODEL_ZERO_REPLICATED ? 2 : 0);
}

static weight_count largest_layer(const training_step *step, const pipeline_stage *stage)
{
    const part_cost *parts = step->parts;
    weight_count layer = {0, 0};
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (stage->parts[kind] > 0)
            layer = (weight_count){max(layer.dense, parts[kind].weights.dense),
                                   max(layer.routed, parts[kind].weights.routed)};
    return layer;
}

/* A recomputed layer saves only its input, and brings back the rest when its turn comes. */
static double activations_bytes(const training_step *step, const pipeline_stage *stage)
{
    const model_layout *layout = &step->layout;
    double input_bytes = 2 * step->norm_tokens * step->job->model->hidden;
    double dropped = recomputation_of(step, stage->layers).dropped;
    double saved_bytes = 0;
    double running_bytes = 0; /* the most that one layer adds while its backward pass runs */
    for (int kind = 0; kind < LAYER_KINDS; kind++) {
        const work *layer = &step->parts[kind].work;
        if (stage->parts[kind] == 0)
            continue;
        saved_bytes +=
            stage->parts[kind] * (dropped * input_bytes + (1 - dropped) * layer->saved_bytes);
        /* With EP overlap, a forward pass allocates a layer before the backward pass frees one. */
        int layers = (dropped > 0) + (layout->ep_overlap == MODEL_TOGGLE_ON);
        running_bytes = max(running_bytes, layer->working_bytes + layers * layer->saved_bytes);
    }
    /* The logits are freed before the first layer's backward pass, so only the larger counts. */
    double head_bytes = stage->parts[PART_HEAD] > 0 ? step->parts[PART_HEAD].work.saved_bytes : 0;
    return saved_bytes * in_flight(step->job, layout, stage->first_rank) +
           max(running_bytes, head_bytes);
}

static void stage_memory(training_step *step, const pipeline_stage *stage)
{
    model_step *result = &step->result;
    const model_layout *layout = &step->layout;
    const training_job *job = step->job;
    weight_count layer = largest_layer(step, stage);
    weight_count all = stage_weights(step, stage);
    double owned = owned_weights(step, all);
    bool has_vocabulary = stage->parts[PART_HEAD] + stage->parts[PART_EMBEDDING] > 0;
    double vocabulary = has_vocabulary ? step->parts[PART_HEAD].weights.dense : 0;
    /* FSDP keeps the current layer, or interleaved chunk, gathered, and prefetches the next. */
    int layers = layout->vp > 1 ? divide_up(stage->layers, layout->vp) : 1;
    double gathered = layers * (layer.dense + layer.routed);
    double held = all.dense + all.routed;
    model_zero zero = zero_in_effect(step->job, layout);
    bool shards_weights = zero == MODEL_ZERO_FULL;
    result->weights_bytes =
        weight_bytes(step) * (shards_weights ? owned + 2 * gathered + vocabulary : held);
    /* The gradients of one layer and of the vocabulary also pass through 16-bit buffers. */
    if (is_fsdp(zero))
        result->gradients_bytes = job->gradient_bytes * owned + 2 * (gathered + vocabulary);
    else
        result->gradients_bytes = job->gradient_bytes * held + 2 * (layer.dense + vocabulary);
    result->optimizer_bytes = OPTIMIZER_BYTES[job->settings.optimizer_state] * owned;
    result->activations_bytes = activations_bytes(step, stage);
    result->memory_bytes = result->weights_bytes + result->gradients_bytes +
                           result->optimizer_bytes + result->activations_bytes;
}

void step_memory(training_step *step)
{
    model_step *result = &step->result;
    *result = (model_step)MODEL_STEP_INIT;
    int fullest = 0;
    double max_bytes = 0;
    for (int i = 0; i < step->split->count; i++) {
        stage_memory(step, &step->split->stages[i]);
        fullest = result->memory_bytes > max_bytes ? i : fullest;
        max_bytes = max(max_bytes, result->memory_bytes);
    }
    if (fullest != step->split->count - 1) /* the result now has the last stage's figures */
        stage_memory(step, &step->split->stages[fullest]);

    /* The state follows from the settings. What is uncertain is which activations kernels save. */
    double spread = 1 + step->job->accelerator->training.activation_error;
    double state_bytes = result->memory_bytes - result->activations_bytes;
    result->low_memory_bytes = state_bytes + result->activations_bytes / spread;
    result->high_memory_bytes = state_bytes + result->activations_bytes * spread;
    result->memory_limit_bytes = step->job->settings.memory_limit_bytes;
    result->excess_bytes = max(result->memory_bytes - result->memory_limit_bytes, 0);
    result->fits = result->excess_bytes == 0;
    result->tight = result->fits && result->high_memory_bytes > result->memory_limit_bytes;
}
