/* A layout as Megatron-LM's flags, and what those cannot express. */
#include "exporter.h"

#include "models/arithmetic.h"
#include "models/training/mesh.h"
#include "models/training/schedules.h"
#include "models/training/stages.h"

#include <string.h>

static const char USUAL_ORDER[] = "tp-cp-ep-dp-pp";
static const char PIPELINE_INSIDE_ORDER[] = "tp-cp-ep-pp-dp";

/* In Megatron-LM's layout string, E is the embedding, t a layer, L the loss and | the end of a
 * chunk. A run of equal chunks is written as (...)*count. */
static void put_chunks(flag_writer *out, int layers, int chunks)
{
    put(out, " --pipeline-model-parallel-layout 'E");
    for (int chunk = 0, run; chunk < chunks; chunk += run) {
        int length = chunk_layers(layers, chunks, chunk);
        for (run = 1; chunk > 0 && chunk + run < chunks - 1; run++)
            if (chunk_layers(layers, chunks, chunk + run) != length)
                break;
        if (run > 1)
            put(out, "(t*%d|)*%d", length, run);
        else
            put(out, "t*%d%s", length, chunk < chunks - 1 ? "|" : "L'");
    }
}

static void put_pipeline(flag_writer *out)
{
    const model_layout *layout = out->layout;
    int chunks = layout->pp * layout->vp;
    int shortened = short_chunks(out->job->model->layers, chunks);
    put(out, " --pipeline-model-parallel-size %d", layout->pp);
    if (shortened > END_SLOTS)
        put_chunks(out, out->job->model->layers, chunks);
    else if (layout->vp > 1)
        put(out, " --num-virtual-stages-per-pipeline-rank %d", layout->vp);
    if (shortened == END_SLOTS)
        put(out, " --account-for-embedding-in-pipeline-split");
    if (shortened > 0 && shortened <= END_SLOTS)
        put(out, " --account-for-loss-in-pipeline-split");
    if (strcmp(out->job->settings.order, PIPELINE_INSIDE_ORDER) == 0)
        put(out, " --use-tp-pp-dp-mapping");
    const char *schedule = schedule_row(layout->schedule)->megatron_flags;
    if (schedule && *schedule)
        put(out, " %s", schedule);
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
    /* The flex dispatcher refuses ep 1. Only its HybridEP backend uses NVLink between hosts. */
    if (layout->dispatch == MODEL_DISPATCH_FAN_OUT && layout->ep > 1)
        put(out, " flex --moe-flex-dispatcher-backend %s --moe-router-dtype fp32",
            out->job->per_domain > out->job->per_node ? "hybridep" : "deepep");
    else
        put(out, " alltoall");
}

static void put_zero_and_recomputation(flag_writer *out)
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

static void put_flags(flag_writer *out)
{
    const model_job *job = &out->job->settings;
    put_degrees(out);
    put(out, " --micro-batch-size %d --global-batch-size %d --seq-length %d",
        out->layout->micro_batch, job->global_batch, job->seq);
    put(out, job->precision == MODEL_PRECISION_FP16 ? " --fp16" : " --bf16");
    if (job_is_fp8(out->job)) /* the default recipe refuses to recompute norms and activations */
        put(out, " --fp8-format hybrid --fp8-recipe tensorwise%s",
            out->layout->zero == MODEL_ZERO_REPLICATED ? "" : " --fp8-param-gather");
    if (job->attention == MODEL_ATTENTION_PLAIN)
        put(out, " --attention-backend unfused");
    put_zero_and_recomputation(out);
    put_overlap(out);
}

static const char *find_note(const training_job *job, const model_layout *layout, size_t which)
{
    bool pp_is_inside = strcmp(job->settings.order, PIPELINE_INSIDE_ORDER) == 0;
    const pipeline_schedule *schedule = schedule_row(layout->schedule);
    const char *caveat = schedule_caveat(layout, micro_batch_count(job, layout));
    const struct {
        bool applies;
        const char *text;
    } notes[] = {
        {strcmp(job->settings.order, USUAL_ORDER) != 0 && !pp_is_inside,
         "Megatron-LM has no flag for this order of the dimensions"},
        {pp_is_inside && job->model->experts && layout->pp > 1 &&
             layout->ep != layout->tp * layout->cp,
         "with pp inside dp, Megatron-LM needs ep to equal tp x cp"},
        {layout->tp > job->model->kv_heads,
         "tp is above the key-value heads, which are copied; older Megatron-LM refuses that"},
        {!schedule->megatron_flags, "Megatron-LM does not have this schedule"},
        {caveat != NULL, caveat},
        {layout->zero == MODEL_ZERO_FULL && layout->pp > 1,
         "few frameworks shard a pipeline's stages fully"},
        {job->model->experts && layout->tp > 1 && layout->sequence_parallel != MODEL_TOGGLE_ON,
         "Megatron-LM needs sequence parallelism to combine tp with experts"},
        {layout->ep > 1 && job->settings.fp8_dispatch == MODEL_TOGGLE_ON,
         "these flags do not ask for FP8 dispatch, which depends on the dispatcher's version"},
    };
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i].applies && which-- == 0)
            return notes[i].text;
    return NULL;
}

const exporter megatron_exporter = {put_flags, find_note};
