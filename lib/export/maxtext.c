/* A layout as the key=value arguments that follow MaxText's base.yml. */
#include "exporter.h"

/* MaxText's mesh has each axis twice: within a slice (ici), and across slices (dcn). The outermost
 * axes span the slices. Its expert axis is carved out of the data parallel ranks. */
static void put_mesh(flag_writer *out)
{
    const model_layout *layout = out->layout;
    int data_ranks = divide_up(layout->dp, layout->ep);
    int replicas = layout->zero == MODEL_ZERO_FULL ? layout->replicas : data_ranks;
    const struct {
        const char *name;
        int degree;
    } axes[] = {
        {"pipeline", layout->pp},
        {"data", replicas},
        {"fsdp", divide_up(data_ranks, replicas)},
        {"expert", layout->ep},
        {"context", layout->cp},
        {layout->sequence_parallel == MODEL_TOGGLE_ON ? "tensor_sequence" : "tensor", layout->tp},
    };
    int slices = divide_up(out->job->settings.gpus, out->job->per_domain);
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        int across = (int)gcd(axes[i].degree, slices);
        slices /= across;
        if (across > 1)
            put(out, "dcn_%s_parallelism=%d ", axes[i].name, across);
        /* Unless it is told, fsdp takes what the other axes leave of a slice. */
        if (axes[i].degree > across || strcmp(axes[i].name, "fsdp") == 0)
            put(out, "ici_%s_parallelism=%d ", axes[i].name, axes[i].degree / across);
    }
    if (out->job->on_torus)
        put(out, "allow_split_physical_axes=true ");
}

/* A pipeline splits one batch into its micro-batches; otherwise they are accumulated. */
static void put_batch(flag_writer *out)
{
    const model_layout *layout = out->layout;
    const model_job *job = &out->job->settings;
    int micro_batches = micro_batch_count(out->job, layout);
    int accumulated = layout->pp > 1 ? 1 : micro_batches;
    if (layout->pp > 1)
        put(out,
            "num_pipeline_microbatches=%d num_pipeline_repeats=%d "
            "num_layers_per_pipeline_stage=%d ",
            micro_batches, layout->vp, divide_up(out->job->model->layers, layout->pp * layout->vp));
    put(out, "per_device_batch_size=");
    put_ratio(out, (double)job->global_batch / accumulated / job->gpus);
    put(out, " gradient_accumulation_steps=%d max_target_length=%d", accumulated, job->seq);
}

static void put_settings(flag_writer *out)
{
    static const char *const policies[] = {[MODEL_RECOMPUTE_NONE] = "none",
                                           [MODEL_RECOMPUTE_SELECTIVE] = "minimal_with_context",
                                           [MODEL_RECOMPUTE_FULL] = "full"};
    static const char *const strategies[] = {[MODEL_CP_EXCHANGE_RING] = "ring",
                                             [MODEL_CP_EXCHANGE_ALLTOALL] = "ulysses",
                                             [MODEL_CP_EXCHANGE_ALLGATHER] = "all_gather"};
    const model_layout *layout = out->layout;
    const model_job *job = &out->job->settings;
    put_mesh(out);
    put_batch(out);
    put(out, " remat_policy=%s attention=%s", policies[layout->recompute],
        job->attention == MODEL_ATTENTION_PLAIN ? "dot_product"
        : out->job->on_torus                    ? "flash"
                                                : "cudnn_flash_te");
    if (layout->cp > 1)
        put(out, " context_parallel_strategy=%s", strategies[layout->cp_exchange]);
    if (layout->zero == MODEL_ZERO_OPTIMIZER || layout->zero == MODEL_ZERO_GRADIENTS)
        put(out, " shard_optimizer_over_data=true");
    if (job->precision == MODEL_PRECISION_FP16)
        put(out, " dtype=float16");
    if (job->recipe == MODEL_RECIPE_MXFP8 || job->recipe == MODEL_RECIPE_NVFP4)
        put(out, " quantization=te_%s", model_word(MODEL_WORDS_RECIPE, job->recipe));
    else if (job->recipe)
        put(out, " quantization=fp8_full use_qwix_quantization=true");
    if (job->optimizer_state)
        put(out, job->optimizer_state == MODEL_OPTIMIZER_STATE_BF16 ? " weight_dtype=bfloat16"
                                                                    : " mu_dtype=bfloat16");
    if (reduces_in_16_bits(out->job, layout))
        put(out, " grad_dtype=bfloat16");
    if (job->mtp)
        put(out, " mtp_num_layers=%d", job->mtp);
    if (out->job->model->experts && job->capacity > 0) {
        put(out, " sparse_matmul=false capacity_factor=");
        put_ratio(out, job->capacity);
    }
}

static const char *find_note(const training_job *job, const model_layout *layout, size_t which)
{
    const possible_note notes[] = {
        {strcmp(job->settings.order, USUAL_ORDER) != 0,
         "MaxText takes the order of the dimensions from mesh_axes, which these settings leave"},
        {layout->cp > 1 && layout->ep > 1 &&
             (int64_t)layout->tp * layout->cp * layout->ep > job->per_domain,
         "MaxText does not fold cp into ep, so more traffic leaves a domain than was timed"},
    };
    return applying_note(notes, COUNT_OF(notes), which);
}

const exporter maxtext_exporter = {put_settings, NULL, find_note};
