/* A deployment's result: its memory, its best load, its times and their interval. */
#include "serving.h"

#include "models/collective/operation.h"

static void put_memory(deployment *self)
{
    model_serving *result = &self->result;
    const model_service *settings = &self->job->settings;
    const serving_pool *shown = &self->decode;
    double tokens = settings->input_tokens + settings->output_tokens;
    double held = requests_that_fit(shown, tokens) * shown->layout.replicas;
    result->max_requests = (int)min(held, MODEL_MAX_RANKS);
    if (self->prefill.layout.replicas && pool_excess_bytes(&self->prefill, settings->input_tokens) >
                                             pool_excess_bytes(shown, tokens)) {
        shown = &self->prefill;
        tokens = settings->input_tokens;
    }
    result->weights_bytes = shown->weights_bytes;
    result->buffers_bytes = shown->buffers_bytes;
    result->cache_bytes = max(shown->cache_bytes, 0);
    result->request_bytes = request_cache_bytes(shown, tokens);
    result->excess_bytes = pool_excess_bytes(shown, tokens);
    result->fits = result->excess_bytes == 0;
}

/* The most requests that fit and meet the targets, to within 0.2%; 1 if none does. */
static int most_load(deployment *self)
{
    const serving_pool *decode = &self->decode;
    double batches = (double)decode->dp * decode->layout.pp * decode->layout.replicas;
    int high =
        (int)max(min(self->result.max_requests, batches * self->job->engine->max_requests), 1);
    int low = 1;
    for (int middle = high; low < high && high - low >= low / 512;
         middle = (int)ceil(sqrt((double)low * high))) {
        predict_load(self, middle);
        if (self->result.target_miss == 0)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Once prefill cannot keep up, more requests only queue, which no target for TPOT sees. So if most
 * of `concurrency` would wait, this gives the least load with 99% of its throughput. */
static int without_idle_queue(deployment *self, int concurrency)
{
    predict_load(self, concurrency);
    if (2 * self->running * self->decode.layout.replicas >= concurrency)
        return concurrency;
    double enough_per_s = 0.99 * self->result.tokens_per_s;
    int low = 1;
    int high = concurrency;
    while (high - low > low / 64) {
        int middle = (int)sqrt((double)low * high);
        predict_load(self, middle);
        if (self->result.tokens_per_s >= enough_per_s)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

/* Divides the time of a token among the steps' compute and their collectives. */
static void put_times(deployment *self)
{
    model_serving *result = &self->result;
    const step_cost *decode = &self->decode_step;
    const step_cost *prefill = &self->prefill_step;
    /* A step with prompts replaces a decode step if it decodes too, and otherwise comes on top. */
    double decode_steps = self->job->engine->mixes_prefill ? 1 - self->prefill_share : 1;
    double scale = self->job->tpot_scale;
    for (const serving_call *call = decode->calls; call < decode->calls + decode->call_count;
         call++) {
        result->traffic_s[call->dimension] +=
            scale * decode_steps * call->count * call->prediction.time_s;
        result->sent_bytes[call->dimension] +=
            call->count * sent_bytes(&call->query, &call->prediction);
    }
    for (const serving_call *call = prefill->calls; call < prefill->calls + prefill->call_count;
         call++)
        result->traffic_s[call->dimension] +=
            scale * self->prefill_share * call->count * call->prediction.time_s;
    result->decode_s = scale * (decode->time_s - decode->traffic_s);
    result->interruption_s = scale * self->prefill_share * (prefill->time_s - prefill->traffic_s) -
                             (1 - decode_steps) * result->decode_s;
    result->transfer_bytes = self->transfer.count * (double)self->transfer.query.bytes;
    result->transfer_s = self->transfer.prediction.time_s;
}

/* An answer is no better founded than the serving runs on its accelerator, or than the timings of
 * the links that it uses. */
static void put_interval(deployment *self)
{
    model_serving *result = &self->result;
    const service *job = self->job;
    const engine_description *engine = job->engine;
    int gpus = job->settings.gpus - result->idle_gpus;
    bool is_separate = self->prefill.layout.replicas > 0;
    bool is_like_runs = gpus <= engine->measured_gpus && !is_separate &&
                        (job->links_are_timed || replica_gpus(self->decode.layout) == 1) &&
                        !job->model->linear.key_heads;
    int likeness = is_like_runs ? MODEL_EVIDENCE_MEASURED : MODEL_EVIDENCE_EXTRAPOLATED;
    result->evidence = (model_evidence)min_int(job->accelerator->serving.basis, likeness);
    if (gpus <= job->timed_gpus[is_separate])
        result->evidence = MODEL_EVIDENCE_MEASURED;
    double levels = MODEL_EVIDENCE_MEASURED - result->evidence;
    double known = job->correlation * job->correlation;
    double left = sqrt(1 - known * (1 - engine->given_share * engine->given_share));
    double factor = exp(engine->spread * left * pow(engine->extrapolated_scale, levels));
    result->low_tpot_s = result->tpot_s / factor;
    result->high_tpot_s = result->tpot_s * factor;
}

/* The first of the deployment's calls that the system cannot run, or NULL. */
static const model_query *refused_query(const deployment *self)
{
    const step_cost *step =
        isinf(self->decode_step.traffic_s) ? &self->decode_step : &self->prefill_step;
    for (int i = 0; i < step->call_count; i++)
        if (isinf(step->calls[i].prediction.time_s))
            return &step->calls[i].query;
    return isinf(self->transfer.prediction.time_s) ? &self->transfer.query : NULL;
}

const model_query *deployment_evaluate(const service *job, const deployment_layout *layout,
                                       deployment *self)
{
    *self = (deployment){job, .result = MODEL_SERVING_INIT};
    model_serving *result = &self->result;
    pool_build(job, layout->decode, &self->decode);
    if (layout->prefill.replicas)
        pool_build(job, layout->prefill, &self->prefill);
    put_memory(self);
    predict_load(self, layout->concurrency ? layout->concurrency
                                           : without_idle_queue(self, most_load(self)));
    result->tokens_per_s_per_gpu = result->tokens_per_s / job->settings.gpus;
    result->million_tokens_cost = job->settings.price / 3600 * 1e6 / result->tokens_per_s_per_gpu;
    result->running = min(self->running * layout->decode.replicas, result->concurrency);
    result->idle_gpus = job->settings.gpus -
                        replica_gpus(layout->decode) * layout->decode.replicas -
                        replica_gpus(layout->prefill) * layout->prefill.replicas;
    put_times(self);
    put_interval(self);
    result->broken_rule = engine_broken_rule(job, layout->decode);
    if (!result->broken_rule && layout->prefill.replicas)
        result->broken_rule = engine_broken_rule(job, layout->prefill);
    return refused_query(self);
}
