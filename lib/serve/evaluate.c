#include "evaluate.h"

#include "error.h"
#include "models/collective/operation.h"
#include "system.h"

static const char *broken_expert_rule(const service *job, pool_layout layout)
{
    const architecture *model = job->model;
    const engine_description *engine = job->engine;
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

const char *engine_broken_rule(const service *job, pool_layout layout)
{
    const architecture *model = job->model;
    int tp = layout.attention_dp == MODEL_TOGGLE_ON ? 1 : layout.tp;
    if (model->heads % tp || model->linear.key_heads % tp)
        return "tp must divide the attention heads";
    if (!model->kv_rank && !one_divides_other(model->kv_heads, tp))
        return "tp must divide the KV heads, or be a multiple of them";
    if (replica_gpus(layout) % divide_up(replica_gpus(layout), job->per_node))
        return "tp x pp must spread evenly over its nodes";
    return broken_expert_rule(job, layout);
}

int replicas_that_fit(const service *job, pool_layout layout, int gpus)
{
    int domain = job->per_domain;
    int tp = layout.tp;
    int stages = tp <= domain ? gpus / domain * (domain / tp) + gpus % domain / tp
                              : gpus / (divide_up(tp, domain) * domain);
    return max_int(stages / layout.pp, gpus >= replica_gpus(layout));
}

/* Fills the open fields from `like`, and an open tp with all the `gpus` that the others leave. */
static void complete_pool(pool_layout *layout, pool_layout like, int gpus)
{
    layout->tp = layout->tp ? layout->tp : like.tp;
    layout->pp = layout->pp ? layout->pp : like.pp;
    layout->attention_dp = layout->attention_dp ? layout->attention_dp : like.attention_dp;
    if (!layout->tp)
        layout->tp = max_int(gpus / layout->pp / max_int(layout->replicas, 1), 1);
    layout->ep = layout->ep ? layout->ep : min_int(like.ep, layout->tp);
}

model_status deployment_complete(const service *job, deployment_layout *layout, model_error *error)
{
    if (layout->pools == MODEL_POOLS_BOTH)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "only a search tries both choices of pools");
    bool is_separate = layout->pools == MODEL_POOLS_SEPARATE;
    int gpus = job->settings.gpus;
    pool_layout *decode = &layout->decode;
    pool_layout *prefill = &layout->prefill;
    complete_pool(decode, (pool_layout){0, 1, 1, MODEL_TOGGLE_OFF, 0},
                  is_separate ? gpus / 2 : gpus);
    if (is_separate) {
        complete_pool(prefill, *decode, 0);
        prefill->replicas = max_int(prefill->replicas, 1);
    }
    double left = gpus - (double)prefill->tp * prefill->pp * prefill->replicas;
    if (left < (double)decode->tp * decode->pp * max_int(decode->replicas, 1) ||
        decode->ep > decode->tp || prefill->ep > prefill->tp)
        return FAIL(error, MODEL_ERROR_LAYOUT,
                    "gpus is %d, which is too few for the two pools; give each its tp and replicas",
                    gpus);
    if (!decode->replicas)
        decode->replicas = replicas_that_fit(job, *decode, (int)left);
    return MODEL_OK;
}

static void put_memory(const deployment *self, model_serving *serving)
{
    const service *job = self->decode.job;
    const serving_pool *shown = &self->decode;
    double tokens = job->settings.input_tokens + job->settings.output_tokens;
    double held = requests_that_fit(shown, tokens) * shown->layout.replicas;
    serving->max_requests = (int)min(held, MODEL_MAX_RANKS);
    if (has_separate_pools(self) && pool_excess_bytes(&self->prefill, job->settings.input_tokens) >
                                        pool_excess_bytes(shown, tokens)) {
        shown = &self->prefill;
        tokens = job->settings.input_tokens;
    }
    serving->weights_bytes = shown->weights_bytes;
    serving->buffers_bytes = shown->buffers_bytes;
    serving->cache_bytes = max(shown->cache_bytes, 0);
    serving->request_bytes = request_cache_bytes(shown, tokens);
    serving->excess_bytes = pool_excess_bytes(shown, tokens);
    serving->fits = serving->excess_bytes == 0;
}

static double target_miss(const deployment *self)
{
    const model_service *settings = &self->decode.job->settings;
    double ttft = settings->max_ttft_s > 0 ? self->ttft_s / settings->max_ttft_s : 0;
    double tpot = settings->max_tpot_s > 0 ? self->tpot_s / settings->max_tpot_s : 0;
    return max(max(ttft, tpot) - 1, 0);
}

/* The most requests that fit and meet the targets, to within 0.2%; 1 if none does. */
static int most_load(deployment *self, int max_requests)
{
    const serving_pool *decode = &self->decode;
    const service *job = decode->job;
    double batches = (double)decode->dp * decode->layout.pp * decode->layout.replicas;
    int high = (int)max(min(max_requests, batches * job->engine->max_requests), 1);
    int low = 1;
    for (int middle = high; low < high && high - low >= low / 512;
         middle = (int)ceil(sqrt((double)low * high))) {
        predict_load(self, middle);
        if (target_miss(self) == 0)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Each client of a closed loop gets one request's tokens in one request's time. */
static double tokens_per_s(const deployment *self, int concurrency)
{
    int tokens = self->decode.job->settings.output_tokens;
    return (double)concurrency * tokens / (self->ttft_s + (tokens - 1) * self->tpot_s);
}

/* Once prefill cannot keep up, more requests only queue, which no target for TPOT sees. So if most
 * of `concurrency` would wait, this gives the least load with 99% of its throughput. */
static int without_idle_queue(deployment *self, int concurrency)
{
    predict_load(self, concurrency);
    if (2 * self->running * self->decode.layout.replicas >= concurrency)
        return concurrency;
    double enough_per_s = 0.99 * tokens_per_s(self, concurrency);
    int low = 1;
    int high = concurrency;
    while (high - low > low / 64) {
        int middle = (int)sqrt((double)low * high);
        predict_load(self, middle);
        if (tokens_per_s(self, middle) >= enough_per_s)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

static void add_traffic(const step_cost *step, double steps, model_serving *serving)
{
    for (const serving_call *call = step->calls; call < step->calls + step->call_count; call++)
        serving->traffic_s[call->dimension] += steps * call->count * call->prediction.time_s;
}

static void put_times(const deployment *self, model_serving *serving)
{
    const model_service *settings = &self->decode.job->settings;
    const step_cost *decode = &self->decode_step;
    serving->ttft_s = self->ttft_s;
    serving->tpot_s = self->tpot_s;
    serving->tokens_per_s = tokens_per_s(self, serving->concurrency);
    serving->tokens_per_s_per_gpu = serving->tokens_per_s / settings->gpus;
    serving->million_tokens_cost = settings->price / 3600 * 1e6 / serving->tokens_per_s_per_gpu;
    serving->running = min(self->running * self->decode.layout.replicas, serving->concurrency);
    serving->target_miss = target_miss(self);

    /* A step with prompts replaces a decode step if it decodes too, and otherwise comes on top. */
    double decode_steps = self->decode.job->engine->mixes_prefill ? 1 - self->prefill_share : 1;
    double scale = self->decode.job->tpot_scale;
    add_traffic(decode, scale * decode_steps, serving);
    add_traffic(&self->prefill_step, scale * self->prefill_share, serving);
    serving->decode_s = scale * (decode->time_s - decode->traffic_s);
    serving->interruption_s =
        scale * self->prefill_share * (self->prefill_step.time_s - self->prefill_step.traffic_s) -
        (1 - decode_steps) * serving->decode_s;
    for (const serving_call *call = decode->calls; call < decode->calls + decode->call_count;
         call++)
        serving->sent_bytes[call->dimension] +=
            call->count * sent_bytes(&call->query, &call->prediction);
    serving->transfer_bytes = self->transfer.count * (double)self->transfer.query.bytes;
    serving->transfer_s = self->transfer.prediction.time_s;
    serving->balanced_ratio = self->balance;
}

/* An answer is no better founded than the serving runs on its accelerator, or than the timings of
 * the links that it uses. */
static void put_interval(const deployment *self, model_serving *serving)
{
    const service *job = self->decode.job;
    const engine_description *engine = job->engine;
    int gpus = job->settings.gpus - serving->idle_gpus;
    bool links_are_timed = job->system->state.description.evidence.basis == MODEL_EVIDENCE_MEASURED;
    bool is_like_runs = gpus <= engine->measured_gpus && !has_separate_pools(self) &&
                        (links_are_timed || replica_gpus(self->decode.layout) == 1) &&
                        !job->model->linear.key_heads;
    serving->evidence = (model_evidence)min_int(job->accelerator->serving.basis,
                                                is_like_runs ? MODEL_EVIDENCE_MEASURED
                                                             : MODEL_EVIDENCE_EXTRAPOLATED);
    if (gpus <= job->timed_gpus[has_separate_pools(self)])
        serving->evidence = MODEL_EVIDENCE_MEASURED;
    double levels = MODEL_EVIDENCE_MEASURED - serving->evidence;
    double known = job->correlation * job->correlation;
    double left = sqrt(1 - known * (1 - engine->given_share * engine->given_share));
    double factor = exp(engine->spread * left * pow(engine->extrapolated_scale, levels));
    serving->low_tpot_s = serving->tpot_s / factor;
    serving->high_tpot_s = serving->tpot_s * factor;
}

/* The first of the deployment's calls that the system cannot run, or NULL. */
static const serving_call *refused_call(const deployment *self)
{
    const step_cost *step =
        isinf(self->decode_step.traffic_s) ? &self->decode_step : &self->prefill_step;
    for (int i = 0; i < step->call_count; i++)
        if (isinf(step->calls[i].prediction.time_s))
            return &step->calls[i];
    return isinf(self->transfer.prediction.time_s) ? &self->transfer : NULL;
}

model_status deployment_evaluate(const service *job, const deployment_layout *layout,
                                 deployment *built, model_serving *serving, model_error *error)
{
    *built = (deployment){.running = 0};
    pool_build(job, layout->decode, &built->decode);
    if (layout->prefill.replicas)
        pool_build(job, layout->prefill, &built->prefill);
    *serving = (model_serving){.size = sizeof *serving, .concurrency = layout->concurrency};
    put_memory(built, serving);
    if (!serving->concurrency)
        serving->concurrency = without_idle_queue(built, most_load(built, serving->max_requests));
    predict_load(built, serving->concurrency);
    serving->idle_gpus = job->settings.gpus -
                         replica_gpus(layout->decode) * layout->decode.replicas -
                         replica_gpus(layout->prefill) * layout->prefill.replicas;
    put_times(built, serving);
    put_interval(built, serving);
    serving->broken_rule = engine_broken_rule(job, layout->decode);
    if (!serving->broken_rule && has_separate_pools(built))
        serving->broken_rule = engine_broken_rule(job, layout->prefill);
    const serving_call *refused = refused_call(built);
    return refused ? model_query_check(job->system, &refused->query, error) : MODEL_OK;
}
