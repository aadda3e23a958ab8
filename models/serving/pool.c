/* What each rank of a pool holds, and the layouts that an engine refuses. */
#include "serving.h"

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
    job->mean_context = job->settings.input_tokens + job->settings.output_tokens / 2.0;
    job->prompt_chunks = max((double)job->settings.input_tokens / job->engine->step_tokens, 1);
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        job->kernels += model->layers_of[kind] * layer_kernels(job, kind);
}

static double layer_weights_bytes(const serving_pool *self, int kind)
{
    const service *job = self->job;
    double norms = 2.0 * job->model->hidden;
    double router = kind & LAYER_ROUTED ? (double)job->model->hidden * job->model->experts : 0;
    double routed = kind & LAYER_ROUTED ? self->experts * self->expert_weights : 0;
    return self->attention_weights[kind] * job->attention.bytes +
           (self->mlp_weights[kind] + routed) * job->mlp.bytes +
           (norms + router) * job->unquantized.bytes;
}

/* The layers are dealt to the stages as evenly as they go. The first stage also has the embedding,
 * and the last the head. */
static void find_fullest_stage(serving_pool *self)
{
    const architecture *model = self->job->model;
    int pp = self->layout.pp;
    double layer_bytes[LAYER_KINDS];
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        layer_bytes[kind] = layer_weights_bytes(self, kind);
    for (int stage = 0; stage < pp; stage++) {
        int layers_of[LAYER_KINDS] = {0};
        count_layers(model, stage * model->layers / pp, (stage + 1) * model->layers / pp,
                     layers_of);
        int tables = (stage == 0) + (stage == pp - 1 && (pp > 1 || !model->tied));
        double bytes = 2 * tables * table_weights(model, self->attention_tp);
        for (int kind = 0; kind < LAYER_KINDS; kind++) {
            bytes += layers_of[kind] * layer_bytes[kind];
            self->cache_layers[kind] = max(self->cache_layers[kind], layers_of[kind]);
        }
        self->weights_bytes = max(self->weights_bytes, bytes);
    }
}

/* The activations of a full step: six copies of the hidden state, and an MLP's inner values. */
static double activations_bytes(const serving_pool *self)
{
    const architecture *model = self->job->model;
    double routed_width =
        (double)model->experts_per_token * model->expert_width * self->dp / self->layout.tp;
    double width = max((double)model->mlp_width / self->attention_tp, routed_width);
    return self->job->engine->step_tokens *
           (12.0 * model->hidden + activation_bytes(model) * width);
}

void pool_build(const service *job, pool_layout layout, serving_pool *built)
{
    const architecture *model = job->model;
    int attention_tp = layout.attention_dp == MODEL_TOGGLE_ON ? 1 : layout.tp;
    int ep = model->experts ? layout.ep : 1;
    *built = (serving_pool){
        .job = job,
        .layout = layout,
        .attention_tp = attention_tp,
        .dp = layout.tp / attention_tp,
        .expert_weights = mlp_weights(model, (double)model->expert_width * ep / layout.tp),
        .experts = divide_up(model->experts, ep),
    };
    for (int kind = 0; kind < LAYER_KINDS; kind++) {
        double width = kind & LAYER_ROUTED ? model->shared_width : model->mlp_width;
        built->attention_weights[kind] = attention_weights(model, kind, attention_tp);
        built->mlp_weights[kind] = mlp_weights(model, width / attention_tp);
    }
    find_fullest_stage(built);
    built->buffers_bytes = job->engine->reserved_bytes + activations_bytes(built);
    built->cache_bytes =
        job->settings.memory_limit_bytes - built->weights_bytes - built->buffers_bytes;

    step_cost full;
    built->full_batch = (step_batch){0, job->engine->step_tokens, built->dp};
    cost_step(built, built->full_batch, &full);
    built->full_batch_prompts =
        (double)built->dp * layout.pp * job->engine->step_tokens / job->settings.input_tokens;
    built->prompt_interval_s = full.time_s / built->full_batch_prompts;
}

double request_cache_bytes(const serving_pool *self, double tokens)
{
    double bytes = 0;
    for (int kind = 0; kind < LAYER_KINDS; kind++)
        if (self->cache_layers[kind] > 0)
            bytes += self->cache_layers[kind] * layer_cache_bytes(self, kind, tokens);
    return bytes;
}

double requests_that_fit(const serving_pool *self, double tokens)
{
    double on_rank = min(self->cache_bytes / request_cache_bytes(self, tokens), MODEL_MAX_RANKS);
    return on_rank < 1 ? 0 : (double)self->dp * (int)on_rank;
}

const char *engine_broken_rule(const service *job, pool_layout layout)
{
    const architecture *model = job->model;
    const engine_description *engine = job->engine;
    int tp = layout.attention_dp == MODEL_TOGGLE_ON ? 1 : layout.tp;
    if (model->heads % tp || model->linear.key_heads % tp)
        return "tp must divide the attention heads";
    if (!model->kv_rank && !one_divides_other(model->kv_heads, tp))
        return "tp must divide the KV heads, or be a multiple of them";
    if (replica_gpus(layout) % divide_up(replica_gpus(layout), job->per_node))
        return "tp x pp must spread evenly over its nodes";
    if (!model->experts)
        return layout.ep > 1 || layout.attention_dp == MODEL_TOGGLE_ON
                   ? "ep and attention_dp need a model with experts"
                   : NULL;
    if (layout.tp % layout.ep)
        return "ep must divide tp";
    if (layout.ep > 1 && layout.ep < layout.tp && !engine->splits_experts)
        return "ep must be 1 or tp";
    if (layout.ep > model->experts)
        return "ep must not exceed the experts";
    if (model->experts % layout.ep && !engine->uneven_experts)
        return "ep must divide the experts";
    int parts = layout.tp / layout.ep;
    if (model->expert_width % parts)
        return "tp / ep must divide an expert's width";
    if (job->settings.weights == MODEL_WEIGHTS_FP8 && parts > 1 &&
        model->expert_width / parts % engine->fp8_block)
        return "with FP8 block scales, an expert's width on a rank must be whole blocks";
    return NULL;
}
