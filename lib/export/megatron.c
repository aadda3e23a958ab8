/* A layout as Megatron-LM's flags, and what those cannot express. */
#include "settings.h"

static const char PIPELINE_INSIDE_ORDER[] = "tp-cp-ep-pp-dp";

/* In Megatron-LM's layout string, E is the embedding, t a layer, m one of multi-token prediction,
 * L the loss and | the end of a chunk. A run of equal chunks is written as (...)*count. */
static void put_chunks(text_buffer *out, const training_job *job, int chunks)
{
    int moved = head_slots(job, chunks);
    int slots = job->model->layers + moved;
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
    for (int depth = 0; depth < job->settings.mtp; depth++)
        put(out, "m");
    put(out, "L'");
}

static void put_pipeline(text_buffer *out, const training_job *job, const model_layout *layout)
{
    int chunks = layout->pp * layout->vp;
    int shortened = short_chunks(job->model->layers, chunks);
    put(out, "--tensor-model-parallel-size %d%s --pipeline-model-parallel-size %d", layout->tp,
        layout->sequence_parallel == MODEL_TOGGLE_ON ? " --sequence-parallel" : "", layout->pp);
    bool needs_layout = shortened > END_SLOTS || (chunks > 1 && head_slots(job, chunks));
    if (needs_layout)
        put_chunks(out, job, chunks);
    const setting flags[] = {
        {!needs_layout && layout->vp > 1, "--num-virtual-stages-per-pipeline-rank {}", layout->vp},
        {!needs_layout && shortened == END_SLOTS, "--account-for-embedding-in-pipeline-split"},
        {!needs_layout && shortened > 0, "--account-for-loss-in-pipeline-split"},
        {strcmp(job->settings.order, PIPELINE_INSIDE_ORDER) == 0, "--use-tp-pp-dp-mapping"},
    };
    put_settings(out, " ", flags, COUNT_OF(flags));
}

static void put_experts(text_buffer *out, const training_job *job, const model_layout *layout)
{
    double capacity = job->settings.capacity;
    /* The flex dispatcher refuses ep 1. Only its HybridEP backend uses NVLink between hosts, or
     * pads to a capacity. */
    bool is_flex = layout->dispatch == MODEL_DISPATCH_FAN_OUT && layout->ep > 1;
    const setting flags[] = {
        {true, "--expert-model-parallel-size {}", layout->ep},
        {true, "--expert-tensor-parallel-size {}", layout->etp},
        {true, "--moe-grouped-gemm --moe-permute-fusion --moe-token-dispatcher-type"},
        {true, is_flex ? "flex --moe-flex-dispatcher-backend" : "alltoall"},
        {is_flex, job->per_domain > job->per_node || capacity > 0 ? "hybridep" : "deepep"},
        {is_flex, "--moe-router-dtype fp32"},
        {capacity > 0, "--moe-pad-expert-input-to-capacity"},
        {capacity > 0, "--moe-expert-capacity-factor {}", capacity, .is_ratio = true},
        {layout->ep_overlap == MODEL_TOGGLE_ON, "--overlap-moe-expert-parallel-comm"},
    };
    put_settings(out, " ", flags, COUNT_OF(flags));
}

static void put_precision_and_state(text_buffer *out, const training_job *job,
                                    const model_layout *layout)
{
    const model_job *settings = &job->settings;
    bool is_fp8 = settings->precision == MODEL_PRECISION_FP8;
    bool is_fp16 = settings->precision == MODEL_PRECISION_FP16;
    bool is_sharded = layout->zero != MODEL_ZERO_REPLICATED;
    bool has_fsdp = is_fsdp(layout->zero);
    const setting flags[] = {
        {true, is_fp16 ? "--fp16" : "--bf16"},
        {settings->precision == MODEL_PRECISION_NVFP4, "--fp4-format e2m1 --fp4-recipe"},
        {is_fp8, settings->recipe == MODEL_RECIPE_TENSORWISE ? "--fp8-format hybrid --fp8-recipe"
                                                             : "--fp8-format e4m3 --fp8-recipe"},
        {job->is_fp8, model_word(MODEL_WORDS_RECIPE, settings->recipe)},
        {job->is_fp8 && is_sharded, is_fp8 ? "--fp8-param-gather" : "--fp4-param-gather"},
        {settings->attention == MODEL_ATTENTION_PLAIN, "--attention-backend unfused"},
        {settings->mtp > 0, "--mtp-num-layers {}", settings->mtp},
        {is_sharded, "--use-distributed-optimizer"},
        {has_fsdp, "--use-megatron-fsdp --data-parallel-sharding-strategy"},
        {has_fsdp, layout->zero == MODEL_ZERO_FULL ? "optim_grads_params" : "optim_grads"},
        {has_fsdp, "--ckpt-format fsdp_dtensor"},
        {layout->replicas > 1, "--num-distributed-optimizer-instances {}", layout->replicas},
        {settings->optimizer_state && is_sharded,
         "--use-precision-aware-optimizer --exp-avg-dtype bf16 --exp-avg-sq-dtype bf16"},
        {reduces_in_16_bits(job, layout) && !is_fp16,
         has_fsdp ? "--megatron-fsdp-grad-comm-dtype bf16" : "--grad-reduce-in-bf16"},
    };
    put_settings(out, " ", flags, COUNT_OF(flags));
}

static void put_techniques(text_buffer *out, const training_job *job, const model_layout *layout)
{
    bool has_experts = job->model->experts > 0;
    bool is_full = layout->recompute == MODEL_RECOMPUTE_FULL;
    bool is_selective = layout->recompute == MODEL_RECOMPUTE_SELECTIVE;
    bool names_modules = is_selective && job->settings.attention == MODEL_ATTENTION_FLASH;
    model_graphs graphs = job->settings.graphs;
    device_mesh mesh;
    mesh_place(job, layout, &mesh);
    const setting flags[] = {
        {is_full, "--recompute-granularity full --recompute-method"},
        {is_full, layout->recompute_layers ? "block" : "uniform"},
        {is_full, "--recompute-num-layers {}", max_int(layout->recompute_layers, 1)},
        {is_selective, "--recompute-granularity selective"},
        {names_modules, "--recompute-modules layernorm"},
        {names_modules && has_experts, "moe_act"},
        {names_modules && job->model->kv_rank, "mla_up_proj"},
        {!job->overlaps && layout->vp > 1, "--no-overlap-p2p-communication"},
        {job->overlaps, "--overlap-grad-reduce"},
        {job->overlaps && layout->zero != MODEL_ZERO_REPLICATED, "--overlap-param-gather"},
        {job->overlaps && layout->sequence_parallel == MODEL_TOGGLE_ON &&
             mesh.groups[GROUP_TENSOR].domains == 1,
         "--tp-comm-overlap"},
        {graphs == MODEL_GRAPHS_FULL,
         "--cuda-graph-impl full_iteration --no-check-for-nan-in-loss-and-grad"},
        {graphs == MODEL_GRAPHS_PARTIAL,
         "--cuda-graph-impl transformer_engine --cuda-graph-modules attn"},
        {graphs == MODEL_GRAPHS_PARTIAL, has_experts ? "moe_router" : "mlp"},
        /* With a capacity, preprocessing waits for the host. */
        {graphs == MODEL_GRAPHS_PARTIAL && has_experts && job->settings.capacity == 0,
         "moe_preprocess"},
        {graphs != MODEL_GRAPHS_NONE, "--te-rng-tracker"},
    };
    put_settings(out, " ", flags, COUNT_OF(flags));
}

static void put_layout(text_buffer *out, const training_job *job, const model_layout *layout)
{
    static const char *const exchanges[] = {[MODEL_CP_EXCHANGE_RING] = "p2p",
                                            [MODEL_CP_EXCHANGE_ALLTOALL] = "a2a",
                                            [MODEL_CP_EXCHANGE_ALLGATHER] = "all_gather"};
    put_pipeline(out, job, layout);
    if (layout->cp > 1)
        put(out, " --context-parallel-size %d --cp-comm-type %s", layout->cp,
            exchanges[layout->cp_exchange]);
    if (job->model->experts)
        put_experts(out, job, layout);
    put(out, " --micro-batch-size %d --global-batch-size %d --seq-length %d", layout->micro_batch,
        job->settings.global_batch, job->settings.seq);
    put_precision_and_state(out, job, layout);
    put_techniques(out, job, layout);
}

/* Before Blackwell, the first with FP4, TP and CP need their kernels launched in order, through one
 * connection. FSDP refuses that, and expert overlap needs several streams to run at once. */
static const char *environment(const training_job *job, const model_layout *layout)
{
    if (is_fsdp(layout->zero) || layout->ep_overlap == MODEL_TOGGLE_ON ||
        job->accelerator->fp4_flops_per_s > 0)
        return "CUDA_DEVICE_MAX_CONNECTIONS=32";
    return layout->tp > 1 || layout->cp > 1 ? "CUDA_DEVICE_MAX_CONNECTIONS=1" : "";
}

static const char *find_note(const training_job *job, const model_layout *layout, size_t which)
{
    const model_job *settings = &job->settings;
    const setting notes[] = {
        {strcmp(settings->order, USUAL_ORDER) != 0 &&
             strcmp(settings->order, PIPELINE_INSIDE_ORDER) != 0,
         "Megatron-LM has no flag for this order of the dimensions"},
        {layout->tp > job->model->kv_heads,
         "tp is above the key-value heads, which are copied; older Megatron-LM refuses that"},
        {layout->ep > 1 && settings->fp8_dispatch == MODEL_TOGGLE_ON,
         "these flags do not ask for FP8 dispatch, which depends on the dispatcher's version"},
        {job->model->experts && is_fsdp(layout->zero) && job->overlaps,
         "FSDP's traffic for experts is timed as hidden, which needs a release with Megatron-FSDP"},
        {settings->optimizer_state == MODEL_OPTIMIZER_STATE_BF16 ||
             (settings->optimizer_state && layout->zero == MODEL_ZERO_REPLICATED),
         "Megatron-LM has 16-bit state only for the moments, and in its distributed optimiser"},
        {settings->graphs == MODEL_GRAPHS_FULL && job->model->experts && settings->capacity == 0,
         "full graphs need experts of a fixed shape: a capacity, or HybridEP with a budget"},
    };
    return applying_note(notes, COUNT_OF(notes), which);
}

const exporter megatron_exporter = {put_layout, environment, find_note};
