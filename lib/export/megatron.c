/* A layout as Megatron-LM's flags, and what those cannot express. */
#include "exporter.h"

#include "models/training/mesh.h"

static const char PIPELINE_INSIDE_ORDER[] = "tp-cp-ep-pp-dp";

/* In Megatron-LM's layout string, E is the embedding, t a layer, m one of multi-token prediction,
 * L the loss and | the end of a chunk. A run of equal chunks is written as (...)*count. */
static void put_chunks(flag_writer *out, int chunks)
{
    int moved = head_slots(out->job, chunks);
    int slots = out->job->model->layers + moved;
    put(out, " --pipeline-model-parallel-layout 'E");
    for (int chunk = 0, run; chunk < chunks - 1; chunk += run) {
        int length = chunk_layers(slots, chunks, chunk);
        for (run = 1; chunk > 0 && chunk + run < chunks - 1; run++)
            if (chunk_layers(slots, chunks, chunk + run) != length)
                break;
        if (run > 1)
            put(out, "(t*%d|)*%d", length, run);
        else
            put(out, "t*%d|", length);
    }
    put(out, "t*%d", chunk_layers(slots, chunks, chunks - 1) - moved);
    for (int depth = 0; depth < out->job->settings.mtp; depth++)
        put(out, "m");
    put(out, "L'");
}

static void put_pipeline(flag_writer *out)
{
    const model_layout *layout = out->layout;
    int chunks = layout->pp * layout->vp;
    int shortened = short_chunks(out->job->model->layers, chunks);
    put(out, " --pipeline-model-parallel-size %d", layout->pp);
    if (shortened > END_SLOTS || (chunks > 1 && head_slots(out->job, chunks))) {
        put_chunks(out, chunks);
    } else {
        if (layout->vp > 1)
            put(out, " --num-virtual-stages-per-pipeline-rank %d", layout->vp);
        if (shortened == END_SLOTS)
            put(out, " --account-for-embedding-in-pipeline-split");
        if (shortened > 0)
            put(out, " --account-for-loss-in-pipeline-split");
    }
    if (strcmp(out->job->settings.order, PIPELINE_INSIDE_ORDER) == 0)
        put(out, " --use-tp-pp-dp-mapping");
}

static void put_experts(flag_writer *out)
{
    const model_layout *layout = out->layout;
    double capacity = out->job->settings.capacity;
    put(out, " --expert-model-parallel-size %d --expert-tensor-parallel-size %d", layout->ep,
        layout->etp);
    put(out, " --moe-grouped-gemm --moe-permute-fusion --moe-token-dispatcher-type");
    /* The flex dispatcher refuses ep 1. Only its HybridEP backend uses NVLink between hosts, or
     * pads to a capacity. */
    if (layout->dispatch == MODEL_DISPATCH_FAN_OUT && layout->ep > 1)
        put(out, " flex --moe-flex-dispatcher-backend %s --moe-router-dtype fp32",
            out->job->per_domain > out->job->per_node || capacity > 0 ? "hybridep" : "deepep");
    else
        put(out, " alltoall");
    if (capacity > 0) {
        put(out, " --moe-pad-expert-input-to-capacity --moe-expert-capacity-factor ");
        put_ratio(out, capacity);
    }
    if (layout->ep_overlap == MODEL_TOGGLE_ON)
        put(out, " --overlap-moe-expert-parallel-comm");
}

static void put_degrees(flag_writer *out)
{
    static const char *const exchanges[] = {[MODEL_CP_EXCHANGE_RING] = "p2p",
                                            [MODEL_CP_EXCHANGE_ALLTOALL] = "a2a",
                                            [MODEL_CP_EXCHANGE_ALLGATHER] = "all_gather"};
    const model_layout *layout = out->layout;
    put(out, "--tensor-model-parallel-size %d", layout->tp);
    if (layout->sequence_parallel == MODEL_TOGGLE_ON)
        put(out, " --sequence-parallel");
    put_pipeline(out);
    if (layout->cp > 1)
        put(out, " --context-parallel-size %d --cp-comm-type %s", layout->cp,
            exchanges[layout->cp_exchange]);
    if (out->job->model->experts)
        put_experts(out);
}

static void put_precision(flag_writer *out)
{
    const model_job *job = &out->job->settings;
    bool gathers = out->layout->zero != MODEL_ZERO_REPLICATED;
    put(out, job->precision == MODEL_PRECISION_FP16 ? " --fp16" : " --bf16");
    if (job->precision == MODEL_PRECISION_NVFP4)
        put(out, " --fp4-format e2m1 --fp4-recipe nvfp4%s", gathers ? " --fp4-param-gather" : "");
    if (job->precision == MODEL_PRECISION_FP8)
        put(out, " --fp8-format %s --fp8-recipe %s%s",
            job->recipe == MODEL_RECIPE_TENSORWISE ? "hybrid" : "e4m3",
            model_word(MODEL_WORDS_RECIPE, job->recipe), gathers ? " --fp8-param-gather" : "");
}

static void put_state(flag_writer *out)
{
    const model_layout *layout = out->layout;
    if (layout->zero != MODEL_ZERO_REPLICATED)
        put(out, " --use-distributed-optimizer");
    if (uses_fsdp(layout))
        put(out,
            " --use-megatron-fsdp --data-parallel-sharding-strategy optim_grads%s"
            " --ckpt-format fsdp_dtensor",
            layout->zero == MODEL_ZERO_FULL ? "_params" : "");
    if (layout->replicas > 1)
        put(out, " --num-distributed-optimizer-instances %d", layout->replicas);
    if (out->job->settings.optimizer_state && layout->zero != MODEL_ZERO_REPLICATED)
        put(out, " --use-precision-aware-optimizer --exp-avg-dtype bf16 --exp-avg-sq-dtype bf16");
    if (reduces_in_16_bits(out->job, layout) &&
        out->job->settings.precision != MODEL_PRECISION_FP16)
        put(out,
            uses_fsdp(layout) ? " --megatron-fsdp-grad-comm-dtype bf16" : " --grad-reduce-in-bf16");
}

static void put_recomputation(flag_writer *out)
{
    const model_layout *layout = out->layout;
    const architecture *model = out->job->model;
    if (layout->recompute == MODEL_RECOMPUTE_FULL)
        put(out, " --recompute-granularity full --recompute-method %s --recompute-num-layers %d",
            layout->recompute_layers ? "block" : "uniform", max_int(layout->recompute_layers, 1));
    if (layout->recompute != MODEL_RECOMPUTE_SELECTIVE)
        return;
    put(out, " --recompute-granularity selective");
    if (out->job->settings.attention == MODEL_ATTENTION_FLASH)
        put(out, " --recompute-modules layernorm%s%s", model->experts ? " moe_act" : "",
            model->kv_rank ? " mla_up_proj" : "");
}

static void put_overlap(flag_writer *out)
{
    const model_layout *layout = out->layout;
    if (!job_overlaps(out->job)) {
        if (layout->vp > 1)
            put(out, " --no-overlap-p2p-communication");
        return;
    }
    put(out, " --overlap-grad-reduce");
    if (layout->zero != MODEL_ZERO_REPLICATED)
        put(out, " --overlap-param-gather");
    device_mesh mesh;
    mesh_place(out->job, layout, &mesh);
    if (layout->sequence_parallel == MODEL_TOGGLE_ON && mesh.groups[GROUP_TENSOR].domains == 1)
        put(out, " --tp-comm-overlap");
}

static void put_graphs(flag_writer *out)
{
    model_graphs graphs = out->job->settings.graphs;
    if (graphs == MODEL_GRAPHS_FULL)
        put(out, " --cuda-graph-impl full_iteration --no-check-for-nan-in-loss-and-grad");
    if (graphs == MODEL_GRAPHS_PARTIAL)
        put(out, " --cuda-graph-impl transformer_engine --cuda-graph-modules attn %s",
            out->job->model->experts ? "moe_router" : "mlp");
    /* With a capacity, preprocessing waits for the host. */
    if (graphs == MODEL_GRAPHS_PARTIAL && out->job->model->experts &&
        out->job->settings.capacity == 0)
        put(out, " moe_preprocess");
    if (graphs)
        put(out, " --te-rng-tracker");
}

static void put_flags(flag_writer *out)
{
    const model_job *job = &out->job->settings;
    put_degrees(out);
    put(out, " --micro-batch-size %d --global-batch-size %d --seq-length %d",
        out->layout->micro_batch, job->global_batch, job->seq);
    put_precision(out);
    if (job->attention == MODEL_ATTENTION_PLAIN)
        put(out, " --attention-backend unfused");
    if (job->mtp)
        put(out, " --mtp-num-layers %d", job->mtp);
    put_state(out);
    put_recomputation(out);
    put_overlap(out);
    put_graphs(out);
}

/* Before Blackwell, the first with FP4, TP and CP need their kernels launched in order, through one
 * connection. FSDP refuses that, and expert overlap needs several streams to run at once. */
static const char *environment(const training_job *job, const model_layout *layout)
{
    if (uses_fsdp(layout) || layout->ep_overlap == MODEL_TOGGLE_ON ||
        job->accelerator->fp4_flops_per_s > 0)
        return "CUDA_DEVICE_MAX_CONNECTIONS=32";
    return layout->tp > 1 || layout->cp > 1 ? "CUDA_DEVICE_MAX_CONNECTIONS=1" : "";
}

static const char *find_note(const training_job *job, const model_layout *layout, size_t which)
{
    const model_job *settings = &job->settings;
    const possible_note notes[] = {
        {strcmp(settings->order, USUAL_ORDER) != 0 &&
             strcmp(settings->order, PIPELINE_INSIDE_ORDER) != 0,
         "Megatron-LM has no flag for this order of the dimensions"},
        {layout->tp > job->model->kv_heads,
         "tp is above the key-value heads, which are copied; older Megatron-LM refuses that"},
        {layout->ep > 1 && settings->fp8_dispatch == MODEL_TOGGLE_ON,
         "these flags do not ask for FP8 dispatch, which depends on the dispatcher's version"},
        {job->model->experts && uses_fsdp(layout) && job_overlaps(job),
         "FSDP's traffic for experts is timed as hidden, which needs a release with Megatron-FSDP"},
        {settings->optimizer_state == MODEL_OPTIMIZER_STATE_BF16 ||
             (settings->optimizer_state && layout->zero == MODEL_ZERO_REPLICATED),
         "Megatron-LM has 16-bit state only for the moments, and in its distributed optimiser"},
        {settings->graphs == MODEL_GRAPHS_FULL && job->model->experts && settings->capacity == 0,
         "full graphs need experts of a fixed shape: a capacity, or HybridEP with a budget"},
    };
    return applying_note(notes, COUNT_OF(notes), which);
}

const exporter megatron_exporter = {put_flags, environment, find_note};
