#include "service.h"

#include "models/arithmetic.h"

/* The kernels of a layer, which set the time of a step that has few tokens. */
enum {
    ATTENTION_KERNELS = 7, /* norm, QKV, rotary, cache write, attention in two parts, output */
    QK_NORM_KERNELS = 2,
    LATENT_KERNELS = 4,    /* two norms, and the key's and value's up projections */
    RECURRENT_KERNELS = 3, /* linear attention's second projection, gates and gated norm */
    MLP_KERNELS = 4,       /* norm, up, activation, down */
    EXPERT_KERNELS = 6,    /* norm, router, top-k, up, down, sum */
    SHARED_EXPERT_KERNELS = 3,
    QUANTIZE_KERNELS = 1,      /* in attention or an MLP; its other is fused with the norm */
    BLOCK_QUANTIZE_KERNELS = 8 /* in FP8 with block scales, each of four GEMMs needs two */
};

static double layer_kernels(const service *job, int kind)
{
    const architecture *model = job->model;
    int count = ATTENTION_KERNELS;
    if (kind & LAYER_LINEAR)
        count += RECURRENT_KERNELS;
    else
        count += model->qk_norm * QK_NORM_KERNELS + (model->kv_rank > 0) * LATENT_KERNELS;
    if (!(kind & LAYER_ROUTED))
        return count + MLP_KERNELS + (job->mlp.bytes < 2) * 2 * QUANTIZE_KERNELS;
    return count + EXPERT_KERNELS * job->accelerator->serving.expert_kernel_scale +
           (model->shared_width > 0) * SHARED_EXPERT_KERNELS +
           (job->settings.weights == MODEL_WEIGHTS_FP8) * BLOCK_QUANTIZE_KERNELS;
}

/* An accelerator that cannot multiply in the format widens the weights to 16 bits as it reads. */
static weight_format quantized_format(const service *job)
{
    const accelerator_description *accelerator = job->accelerator;
    if (job->settings.weights == MODEL_WEIGHTS_BF16)
        return job->unquantized;
    bool is_fp8 = job->settings.weights == MODEL_WEIGHTS_FP8;
    double scale_block = job->model->mxfp4 || accelerator->serving.mxfp4 ? 32 : 16;
    double peak = is_fp8 ? accelerator->fp8_flops_per_s : accelerator->fp4_flops_per_s;
    const training_description *sustained = &accelerator->training;
    double rate = peak * (is_fp8 ? sustained->fp8_efficiency : sustained->fp4_efficiency);
    return (weight_format){is_fp8 ? 1 : 0.5 + 1 / scale_block,
                           peak > 0 ? 1 / rate : job->unquantized.s_per_flop};
}

void service_prepare(service *job)
{
    const architecture *model = job->model;
    const accelerator_description *accelerator = job->accelerator;
    const training_description *sustained = &accelerator->training;
    double peak = max(accelerator->bf16_flops_per_s, accelerator->fp16_flops_per_s);
    job->rates = (kernel_rates){
        .attention_s_per_flop = 1 / (peak * sustained->attention_efficiency),
        .s_per_byte = 1 / (accelerator->memory_rate_bytes_per_s * job->engine->memory_efficiency),
    };
    job->unquantized = (weight_format){2, 1 / (peak * sustained->matmul_efficiency)};
    job->mlp = quantized_format(job);
    /* FP4 checkpoints of mixtures of experts keep attention in 16 bits. */
    bool keeps_attention = model->experts && job->settings.weights == MODEL_WEIGHTS_FP4;
    job->attention = keeps_attention ? job->unquantized : job->mlp;
    job->cache_value_bytes = job->settings.kv_cache == MODEL_KV_CACHE_FP8 ? 1 : 2;
    for (int layer = 0; layer < model->layers; layer++)
        job->layers_of[model->kinds[layer]]++;
    for (int kind = 0; kind < LAYER_KINDS; kind++) {
        job->kernels += job->layers_of[kind] * layer_kernels(job, kind);
        job->routed_layers += kind & LAYER_ROUTED ? job->layers_of[kind] : 0;
    }
}
