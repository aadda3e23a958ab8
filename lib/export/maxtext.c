/* A layout as the key=value arguments that follow MaxText's base.yml. */
#include "settings.h"

/* MaxText's mesh has each axis twice: within a slice (ici), and across slices (dcn). The outermost
 * axes span the slices. Its expert axis is carved out of the data parallel ranks. */
static void put_mesh(text_buffer *out, const training_job *job, const model_layout *layout)
{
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
    int slices = divide_up(job->settings.gpus, job->per_domain);
    for (size_t i = 0; i < COUNT_OF(axes); i++) {
        int across = (int)gcd(axes[i].degree, slices);
        slices /= across;
        if (across > 1)
            put(out, "%sdcn_%s_parallelism=%d", out->length ? " " : "", axes[i].name, across);
        /* Unless it is told, fsdp takes what the other axes leave of a slice. */
        if (axes[i].degree > across || strcmp(axes[i].name, "fsdp") == 0)
            put(out, "%sici_%s_parallelism=%d", out->length ? " " : "", axes[i].name,
                axes[i].degree / across);
    }
}

static void put_layout(text_buffer *out, const training_job *job, const model_layout *layout)
{
    static const char *const policies[] = {[MODEL_RECOMPUTE_NONE] = "remat_policy=none",
                                           [MODEL_RECOMPUTE_SELECTIVE] =
                                               "remat_policy=minimal_with_context",
                                           [MODEL_RECOMPUTE_FULL] = "remat_policy=full"};
    static const char *const strategies[] = {
        [MODEL_CP_EXCHANGE_RING] = "context_parallel_strategy=ring",
        [MODEL_CP_EXCHANGE_ALLTOALL] = "context_parallel_strategy=ulysses",
        [MODEL_CP_EXCHANGE_ALLGATHER] = "context_parallel_strategy=all_gather"};
    const model_job *asked = &job->settings;
    /* A pipeline splits one batch into its micro-batches; otherwise they are accumulated. */
    int micro_batches = micro_batch_count(job, layout);
    int accumulated = layout->pp > 1 ? 1 : micro_batches;
    double device_batch = (double)asked->global_batch / accumulated / asked->gpus;
    int chunk = divide_up(job->model->layers, layout->pp * layout->vp);
    const char *flash = job->on_torus ? "attention=flash" : "attention=cudnn_flash_te";
    const setting settings[] = {
        {job->on_torus, "allow_split_physical_axes=true"},
        {layout->pp > 1, "num_pipeline_microbatches={}", micro_batches},
        {layout->pp > 1, "num_pipeline_repeats={}", layout->vp},
        {layout->pp > 1, "num_layers_per_pipeline_stage={}", chunk},
        {true, "per_device_batch_size={}", device_batch, .is_ratio = true},
        {true, "gradient_accumulation_steps={}", accumulated},
        {true, "max_target_length={}", asked->seq},
        {true, policies[layout->recompute]},
        {true, asked->attention == MODEL_ATTENTION_PLAIN ? "attention=dot_product" : flash},
        {layout->cp > 1, strategies[layout->cp_exchange]},
        {layout->zero == MODEL_ZERO_OPTIMIZER || layout->zero == MODEL_ZERO_GRADIENTS,
         "shard_optimizer_over_data=true"},
        {asked->precision == MODEL_PRECISION_FP16, "dtype=float16"},
        {asked->recipe == MODEL_RECIPE_MXFP8, "quantization=te_mxfp8"},
        {asked->recipe == MODEL_RECIPE_NVFP4, "quantization=te_nvfp4"},
        {asked->recipe == MODEL_RECIPE_TENSORWISE || asked->recipe == MODEL_RECIPE_BLOCKWISE,
         "quantization=fp8_full use_qwix_quantization=true"},
        {asked->optimizer_state == MODEL_OPTIMIZER_STATE_BF16, "weight_dtype=bfloat16"},
        {asked->optimizer_state == MODEL_OPTIMIZER_STATE_BF16_MOMENTS, "mu_dtype=bfloat16"},
        {reduces_in_16_bits(job, layout), "grad_dtype=bfloat16"},
        {asked->mtp > 0, "mtp_num_layers={}", asked->mtp},
        {job->model->experts && asked->capacity > 0, "sparse_matmul=false capacity_factor={}",
         asked->capacity, .is_ratio = true},
    };
    put_mesh(out, job, layout);
    put_settings(out, " ", settings, COUNT_OF(settings));
}

static const char *find_note(const training_job *job, const model_layout *layout, size_t which)
{
    const setting notes[] = {
        {strcmp(job->settings.order, USUAL_ORDER) != 0,
         "MaxText takes the order of the dimensions from mesh_axes, which these settings leave"},
        {layout->cp > 1 && layout->ep > 1 &&
             (int64_t)layout->tp * layout->cp * layout->ep > job->per_domain,
         "MaxText does not fold cp into ep, so more traffic leaves a domain than was timed"},
    };
    return applying_note(notes, COUNT_OF(notes), which);
}

const exporter maxtext_exporter = {put_layout, NULL, find_note};
