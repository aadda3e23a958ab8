/* A layout as lines of a torchtitan recipe, which change its Trainer.Config, `config`. */
#include "settings.h"

#define PARALLELISM "config.parallelism."
#define SCHEDULE    PARALLELISM "pipeline_parallel_schedule = "

static void put_pipeline(text_buffer *out, const training_job *job, const model_layout *layout)
{
    int chunks = layout->pp * layout->vp;
    int shortened = short_chunks(job->model->layers, chunks);
    const setting lines[] = {
        {layout->schedule == MODEL_SCHEDULE_1F1B,
         layout->vp > 1 ? SCHEDULE "\"Interleaved1F1B\"" : SCHEDULE "\"1F1B\""},
        {layout->schedule == MODEL_SCHEDULE_ZB_V, SCHEDULE "\"ZBVZeroBubble\""},
        {layout->schedule == MODEL_SCHEDULE_DUALPIPE_V, SCHEDULE "\"DualPipeV\""},
        /* An interleaved schedule has two stages on a rank unless it is told. */
        {layout->vp > 2, PARALLELISM "pipeline_parallel_layers_per_stage = {}",
         divide_up(job->model->layers, chunks)},
        {true, PARALLELISM "pipeline_parallel_first_stage_less_layers = {}",
         shortened >= END_SLOTS},
        {true, PARALLELISM "pipeline_parallel_last_stage_less_layers = {}", shortened > 0},
        {true, PARALLELISM "num_pp_microbatches = {}", micro_batch_count(job, layout)},
    };
    put_settings(out, "\n", lines, COUNT_OF(lines));
}

static void put_layout(text_buffer *out, const training_job *job, const model_layout *layout)
{
    int replicas = layout->zero == MODEL_ZERO_REPLICATED ? layout->dp : layout->replicas;
    const setting degrees[] = {
        {true, PARALLELISM "data_parallel_replicate_degree = {}", replicas},
        {true, PARALLELISM "data_parallel_shard_degree = {}", divide_up(layout->dp, replicas)},
        {layout->zero == MODEL_ZERO_OPTIMIZER || layout->zero == MODEL_ZERO_GRADIENTS,
         PARALLELISM "fsdp_reshard_after_forward = \"never\""},
        {true, PARALLELISM "tensor_parallel_degree = {}", layout->tp},
        {layout->tp > 1 && layout->sequence_parallel == MODEL_TOGGLE_OFF,
         PARALLELISM "enable_sequence_parallel = False"},
        {true, PARALLELISM "context_parallel_degree = {}", layout->cp},
        {job->model->experts > 0, PARALLELISM "expert_parallel_degree = {}", layout->ep},
        {true, PARALLELISM "pipeline_parallel_degree = {}", layout->pp},
    };
    put_settings(out, "\n", degrees, COUNT_OF(degrees));
    if (layout->pp > 1)
        put_pipeline(out, job, layout);
    double seq = job->settings.seq;
    const setting training[] = {
        {true, "config.training.max_context_length = {}", seq},
        {true, "config.training.num_tokens_per_microbatch_per_dp_rank = {}",
         layout->micro_batch * seq},
        {true, "config.training.num_tokens_per_train_step = {}", job->settings.global_batch * seq},
        {job->settings.optimizer_state == MODEL_OPTIMIZER_STATE_BF16,
         "config.training.dtype = \"bfloat16\""},
        {reduces_in_16_bits(job, layout), "config.training.mixed_precision_reduce = \"bfloat16\""},
    };
    put_settings(out, "\n", training, COUNT_OF(training));
    put(out, "\nconfig.training.disable_cuda_graphs = %s\n",
        job->settings.graphs == MODEL_GRAPHS_FULL ? "False" : "True");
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
    const setting notes[] = {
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
        {job->is_fp8,
         "these lines train in bf16: for FP8 or FP4, also build the model with a linear converter, "
         "which torchtitan 0.4 has for the recipes mxfp8 and nvfp4"},
        {settings->precision == MODEL_PRECISION_FP16, "torchtitan trains in bf16, and not in fp16"},
        {settings->mtp || settings->capacity > 0 ||
             settings->optimizer_state == MODEL_OPTIMIZER_STATE_BF16_MOMENTS,
         "set multi-token prediction, capacity and 16-bit moments in the model and the optimiser"},
    };
    return applying_note(notes, COUNT_OF(notes), which);
}

const exporter torchtitan_exporter = {put_layout, NULL, find_note};
