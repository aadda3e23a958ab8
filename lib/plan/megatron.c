/* A layout as Megatron-LM's flags, and what those cannot express. */
#include "plan.h"

#include "error.h"
#include "models/training/mesh.h"
#include "models/training/stages.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char USUAL_ORDER[] = "tp-cp-ep-dp-pp";
static const char PIPELINE_INSIDE_ORDER[] = "tp-cp-ep-pp-dp";

typedef struct flag_writer {
    char *text;
    size_t capacity_bytes;
    size_t length;
    const training_job *job;
    const model_layout *layout;
} flag_writer;

PRINTF_LIKE(2) static void put(flag_writer *out, const char *format, ...)
{
    bool has_room = out->length < out->capacity_bytes;
    va_list arguments;
    va_start(arguments, format);
    out->length +=
        (size_t)vsnprintf(has_room ? out->text + out->length : NULL,
                          has_room ? out->capacity_bytes - out->length : 0, format, arguments);
    va_end(arguments);
}

/* E is the embedding, t a layer and L the loss. Equal chunks in a row are written once. */
static void put_chunks(flag_writer *out, int layers, int chunks)
{
    put(out, " --pipeline-model-parallel-layout 'E");
    for (int chunk = 0, run; chunk < chunks; chunk += run) {
        int held = chunk_layers(layers, chunks, chunk);
        for (run = 1; chunk > 0 && chunk + run < chunks - 1; run++)
            if (chunk_layers(layers, chunks, chunk + run) != held)
                break;
        if (run > 1)
            put(out, "(t*%d|)*%d", held, run);
        else
            put(out, "t*%d%s", held, chunk < chunks - 1 ? "|" : "L'");
    }
}

static void put_pipeline(flag_writer *out)
{
    const model_layout *layout = out->layout;
    int chunks = layout->pp * layout->vp;
    int spare = spare_slots(out->job->model->layers, chunks);
    put(out, " --pipeline-model-parallel-size %d", layout->pp);
    if (spare > END_SLOTS)
        put_chunks(out, out->job->model->layers, chunks);
    else if (layout->vp > 1)
        put(out, " --num-virtual-stages-per-pipeline-rank %d", layout->vp);
    if (spare == END_SLOTS)
        put(out, " --account-for-embedding-in-pipeline-split");
    if (spare > 0 && spare <= END_SLOTS)
        put(out, " --account-for-loss-in-pipeline-split");
    if (strcmp(out->job->asked.order, PIPELINE_INSIDE_ORDER) == 0)
        put(out, " --use-tp-pp-dp-mapping");
}

static void put_degrees(flag_writer *out)
{
    const model_layout *layout = out->layout;
    put(out, "--tensor-model-parallel-size %d", layout->tp);
    if (layout->sequence_parallel == MODEL_TOGGLE_ON)
        put(out, " --sequence-parallel");
    put_pipeline(out);
    if (layout->cp > 1)
        put(out, " --context-parallel-size %d --cp-comm-type %s", layout->cp,
            layout->cp_exchange == MODEL_CP_EXCHANGE_RING ? "p2p" : "a2a");
    if (!out->job->model->experts)
        return;
    put(out, " --expert-model-parallel-size %d --expert-tensor-parallel-size 1", layout->ep);
    put(out, " --moe-grouped-gemm --moe-permute-fusion --moe-token-dispatcher-type");
    /* Flex refuses a group of one, and only HybridEP spans hosts within a domain. */
    if (layout->dispatch == MODEL_DISPATCH_FAN_OUT && layout->ep > 1)
        put(out, " flex --moe-flex-dispatcher-backend %s --moe-router-dtype fp32",
            out->job->per_domain > out->job->per_node ? "hybridep" : "deepep");
    else
        put(out, " alltoall");
}

static void put_memory_savers(flag_writer *out)
{
    const model_layout *layout = out->layout;
    const architecture *model = out->job->model;
    if (layout->zero != MODEL_ZERO_REPLICATED)
        put(out, " --use-distributed-optimizer");
    if (layout->zero == MODEL_ZERO_FULL)
        put(out, " --use-megatron-fsdp --data-parallel-sharding-strategy optim_grads_params"
                 " --ckpt-format fsdp_dtensor");
    if (layout->recompute == MODEL_RECOMPUTE_FULL)
        put(out, " --recompute-granularity full --recompute-method uniform"
                 " --recompute-num-layers 1");
    if (layout->recompute != MODEL_RECOMPUTE_SELECTIVE)
        return;
    put(out, " --recompute-granularity selective");
    if (out->job->asked.attention == MODEL_ATTENTION_FLASH)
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

size_t model_plan_megatron_flags(const model_plan *plan, size_t index, char *text,
                                 size_t capacity_bytes)
{
    const model_layout *layout = plan_layout_at(plan, index);
    if (!layout)
        return 0;
    const model_job *asked = &plan->job.asked;
    flag_writer out = {text, text ? capacity_bytes : 0, 0, &plan->job, layout};
    put_degrees(&out);
    put(&out, " --micro-batch-size %d --global-batch-size %d --seq-length %d", layout->micro_batch,
        asked->global_batch, asked->seq);
    put(&out, asked->precision == MODEL_PRECISION_FP16 ? " --fp16" : " --bf16");
    if (job_is_fp8(&plan->job)) /* the default recipe refuses to recompute norms and activations */
        put(&out, " --fp8-format hybrid --fp8-recipe tensorwise%s",
            layout->zero == MODEL_ZERO_REPLICATED ? "" : " --fp8-param-gather");
    if (asked->attention == MODEL_ATTENTION_PLAIN)
        put(&out, " --attention-backend unfused");
    put_memory_savers(&out);
    put_overlap(&out);
    return out.length;
}

const char *model_plan_note(const model_plan *plan, size_t index, size_t which)
{
    const model_layout *layout = plan_layout_at(plan, index);
    if (!layout)
        return NULL;
    const training_job *job = &plan->job;
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {strcmp(plan->order, USUAL_ORDER) != 0 && strcmp(plan->order, PIPELINE_INSIDE_ORDER) != 0,
         "Megatron-LM has no flag for this order of the dimensions"},
        {strcmp(plan->order, PIPELINE_INSIDE_ORDER) == 0 && job->model->experts && layout->pp > 1 &&
             layout->ep != layout->tp * layout->cp,
         "with pp inside dp, Megatron-LM needs ep to equal tp x cp"},
        {layout->tp > job->model->kv_heads,
         "tp is above the key-value heads, which are copied; older Megatron-LM refuses that"},
        {layout->vp > 1 && micro_batch_count(job, layout) % layout->pp != 0,
         "the micro-batches are not a multiple of pp, which interleaving in Megatron-LM expects"},
        {layout->zero == MODEL_ZERO_FULL && layout->pp > 1,
         "few frameworks shard a pipeline's stages fully"},
        {job->model->experts && layout->tp > 1 && layout->sequence_parallel != MODEL_TOGGLE_ON,
         "Megatron-LM needs sequence parallelism to combine tp with experts"},
        {layout->ep > 1 && job->asked.fp8_dispatch == MODEL_TOGGLE_ON,
         "these flags do not ask for FP8 dispatch, which depends on the dispatcher's version"},
    };
    for (size_t i = 0; i < sizeof notes / sizeof *notes; i++)
        if (notes[i].applies && which-- == 0)
            return notes[i].text;
    return NULL;
}
