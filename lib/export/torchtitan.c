/* A layout as lines of a torchtitan recipe, which change its Trainer.Config, `config`. */
#include "exporter.h"

#include "models/training/schedules.h"

/* NULL if PyTorch lacks it. */
static const char *schedule_class(const model_layout *layout)
{
    if (layout->schedule == MODEL_SCHEDULE_1F1B)
        return layout->vp > 1 ? "Interleaved1F1B" : "1F1B";
    if (layout->schedule == MODEL_SCHEDULE_ZB_V)
        return "ZBVZeroBubble";
    return layout->schedule == MODEL_SCHEDULE_DUALPIPE_V ? "DualPipeV" : NULL;
}

static void put_parallelism(flag_writer *out, const char *key, int value)
{
    put(out, "config.parallelism.%s = %d\n", key, value);
}

static void put_pipeline(flag_writer *out)
{
    const model_layout *layout = out->layout;
    put_parallelism(out, "pipeline_parallel_degree", layout->pp);
    if (layout->pp == 1)
        return;
    int layers = out->job->model->layers;
    int chunks = layout->pp * layout->vp;
    if (schedule_class(layout))
        put(out, "config.parallelism.pipeline_parallel_schedule = \"%s\"\n",
            schedule_class(layout));
    if (layout->vp > 2) /* an interleaved schedule has two stages on a rank unless it is told */
        put_parallelism(out, "pipeline_parallel_layers_per_stage", divide_up(layers, chunks));
    put_parallelism(out, "pipeline_parallel_first_stage_less_layers",
                    short_chunks(layers, chunks) >= END_SLOTS);
    put_parallelism(out, "pipeline_parallel_last_stage_less_layers",
                    short_chunks(layers, chunks) > 0);
    put_parallelism(out, "num_pp_microbatches", micro_batch_count(out->job, layout));
}

static void put_degrees(flag_writer *out)
{
    const model_layout *layout = out->layout;
    int replicas = layout->zero == MODEL_ZERO_REPLICATED ? layout->dp : layout->replicas;
    put_parallelism(out, "data_parallel_replicate_degree", replicas);
    put_parallelism(out, "data_parallel_shard_degree", divide_up(layout->dp, replicas));
    if (layout->zero == MODEL_ZERO_OPTIMIZER || layout->zero == MODEL_ZERO_GRADIENTS)
        put(out, "config.parallelism.fsdp_reshard_after_forward = \"never\"\n");
    put_parallelism(out, "tensor_parallel_degree", layout->tp);
    if (layout->tp > 1 && layout->sequence_parallel == MODEL_TOGGLE_OFF)
        put(out, "config.parallelism.enable_sequence_parallel = False\n");
    put_parallelism(out, "context_parallel_degree", layout->cp);
    if (out->job->model->experts)
        put_parallelism(out, "expert_parallel_degree", layout->ep);
    put_pipeline(out);
}

static void put_settings(flag_writer *out)
{
    const model_job *job = &out->job->settings;
    const model_layout *layout = out->layout;
    put_degrees(out);
    put(out, "config.training.max_context_length = %d\n", job->seq);
    put(out, "config.training.num_tokens_per_microbatch_per_dp_rank = %lld\n",
        (long long)layout->micro_batch * job->seq);
    put(out, "config.training.num_tokens_per_train_step = %lld\n",
        (long long)job->global_batch * job->seq);
    if (job->optimizer_state == MODEL_OPTIMIZER_STATE_BF16)
        put(out, "config.training.dtype = \"bfloat16\"\n");
    if (reduces_in_16_bits(out->job, layout))
        put(out, "config.training.mixed_precision_reduce = \"bfloat16\"\n");
    put(out, "config.training.disable_cuda_graphs = %s\n",
        job->graphs == MODEL_GRAPHS_FULL ? "False" : "True");
    const char *policy = layout->recompute == MODEL_RECOMPUTE_FULL ? "Full" : "Default";
    if (layout->recompute == MODEL_RECOMPUTE_NONE)
        put(out, "config.activation_remat = None");
    else
        put(out,
            "from torchtitan.distributed import activation_remat\n"
            "config.activation_remat = activation_remat.%sActivationRematConfig()",
            policy);
}

static const char *find_note(const training_job *job, const model_layout *layout, size_t which)
{
    const model_job *settings = &job->settings;
    bool is_ulysses = layout->cp_exchange == MODEL_CP_EXCHANGE_ALLTOALL;
    const possible_note notes[] = {
        {strcmp(settings->order, USUAL_ORDER) != 0,
         "torchtitan has no setting for this order of the dimensions"},
        {short_chunks(job->model->layers, layout->pp * layout->vp) > END_SLOTS,
         "torchtitan shortens other stages than were timed, where the layers do not divide evenly"},
        {layout->cp > 1 && !is_ulysses,
         "also apply ContextParallelTransform with an all-gather attention, and a load balancer"},
        {layout->cp > 1 && is_ulysses,
         "also apply ContextParallelTransform with a Ulysses attention"},
        {layout->ep > 1 && layout->dispatch == MODEL_DISPATCH_FAN_OUT,
         "also apply TokenDispatcherTransform with the DeepEP or the HybridEP dispatcher"},
        {job_is_fp8(job), "also build the model with the linear converters of this recipe; "
                          "torchtitan 0.4 has those of mxfp8 and nvfp4"},
        {settings->precision == MODEL_PRECISION_FP16, "torchtitan trains in bf16, and not in fp16"},
        {settings->mtp || settings->capacity > 0 ||
             settings->optimizer_state == MODEL_OPTIMIZER_STATE_BF16_MOMENTS,
         "set multi-token prediction, capacity and 16-bit moments in the model and the optimiser"},
    };
    return applying_note(notes, COUNT_OF(notes), which);
}

const exporter torchtitan_exporter = {put_settings, NULL, find_note};
