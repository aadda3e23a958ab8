#include "evaluate.h"

#include "layouts.h"
#include "models/arithmetic.h"
#include "models/collective/operation.h"
#include "system.h"

#include <math.h>

void deployment_build(const service *job, pool_layout decode, pool_layout prefill,
                      deployment *built)
{
    pool_build(job, decode, &built->decode);
    built->prefill.layout = prefill;
    if (prefill.replicas)
        pool_build(job, prefill, &built->prefill);
}

static double full_length(const service *job)
{
    return job->settings.input_tokens + job->settings.output_tokens;
}

static int pool_gpus(const serving_pool *self)
{
    return replica_gpus(self->layout) * self->layout.replicas;
}

double pool_excess_bytes(const serving_pool *self, double tokens)
{
    return max(request_cache_bytes(self, tokens) - self->cache_bytes, 0);
}

static void put_memory(const deployment *self, model_serving *serving)
{
    const service *job = self->decode.job;
    const serving_pool *shown = &self->decode;
    double tokens = full_length(job);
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

static double target_miss(const model_service *settings, const load *times)
{
    double ttft = settings->max_ttft_s > 0 ? times->ttft_s / settings->max_ttft_s : 0;
    double tpot = settings->max_tpot_s > 0 ? times->tpot_s / settings->max_tpot_s : 0;
    return max(max(ttft, tpot) - 1, 0);
}

/* The most requests that fit and meet the targets, to within 0.2%; 1 if none does. */
static int most_load(const deployment *self, int max_requests)
{
    const serving_pool *decode = &self->decode;
    const service *job = decode->job;
    double batches = (double)decode->dp * decode->layout.pp * decode->layout.replicas;
    int high = (int)max(min(max_requests, batches * job->engine->max_requests), 1);
    int low = 1;
    for (int middle = high; low < high && high - low >= low / 512;
         middle = (int)ceil(sqrt((double)low * high))) {
        load times;
        predict_load(self, middle, &times);
        if (target_miss(&job->settings, &times) == 0)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Each client of a closed loop gets one request's tokens in one request's time. */
static double closed_loop_tokens_per_s(const model_service *settings, int concurrency,
                                       const load *times)
{
    return (double)concurrency * settings->output_tokens /
           (times->ttft_s + (settings->output_tokens - 1) * times->tpot_s);
}

/* Once prefill cannot keep up, more requests only queue, which no target for TPOT sees. So if most
 * of `concurrency` would wait, this gives the least load with 99% of its throughput. */
static int without_idle_queue(const deployment *self, int concurrency)
{
    const model_service *settings = &self->decode.job->settings;
    load times;
    predict_load(self, concurrency, &times);
    if (2 * times.running * self->decode.layout.replicas >= concurrency)
        return concurrency;
    double enough_per_s = 0.99 * closed_loop_tokens_per_s(settings, concurrency, &times);
    int low = 1;
    int high = concurrency;
    while (high - low > low / 64) {
        int middle = (int)sqrt((double)low * high);
        predict_load(self, middle, &times);
        if (closed_loop_tokens_per_s(settings, middle, &times) >= enough_per_s)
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

static void put_times(const deployment *self, const load *times, model_serving *serving)
{
    const model_service *settings = &self->decode.job->settings;
    const step_cost *decode = &times->decode;
    serving->ttft_s = times->ttft_s;
    serving->tpot_s = times->tpot_s;
    serving->tokens_per_s = closed_loop_tokens_per_s(settings, serving->concurrency, times);
    serving->tokens_per_s_per_gpu = serving->tokens_per_s / settings->gpus;
    serving->million_tokens_cost = settings->price / 3600 * 1e6 / serving->tokens_per_s_per_gpu;
    serving->running = min(times->running * self->decode.layout.replicas, serving->concurrency);
    serving->target_miss = target_miss(settings, times);

    double decode_steps = times->prefill_adds ? 1 : 1 - times->prefill_share;
    double scale = self->decode.job->tpot_scale;
    add_traffic(decode, scale * decode_steps, serving);
    add_traffic(&times->prefill, scale * times->prefill_share, serving);
    serving->decode_s = scale * (decode->time_s - decode->traffic_s);
    serving->interruption_s =
        scale * times->prefill_share * (times->prefill.time_s - times->prefill.traffic_s) -
        (1 - decode_steps) * serving->decode_s;
    for (const serving_call *call = decode->calls; call < decode->calls + decode->call_count;
         call++)
        serving->sent_bytes[call->dimension] +=
            call->count * sent_bytes(&call->query, &call->prediction);
    serving->transfer_bytes = times->transfer.count * (double)times->transfer.query.bytes;
    serving->transfer_s = times->transfer.prediction.time_s;
    serving->balanced_ratio = times->balance;
}

/* An answer is no better founded than the serving runs on its accelerator, or than the timings of
 * the links that it uses. */
static void put_interval(const deployment *self, model_serving *serving)
{
    const service *job = self->decode.job;
    const engine_description *engine = job->engine;
    int gpus = pool_gpus(&self->decode) + pool_gpus(&self->prefill);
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

static model_status check_calls(const service *job, const serving_call *calls, int count,
                                model_error *error)
{
    for (int i = 0; i < count; i++)
        if (isinf(calls[i].prediction.time_s))
            return model_query_check(job->system, &calls[i].query, error);
    return MODEL_OK;
}

model_status deployment_evaluate(const deployment *self, model_serving *serving, model_error *error)
{
    const service *job = self->decode.job;
    *serving = (model_serving)MODEL_SERVING_INIT;
    put_memory(self, serving);
    serving->concurrency = job->settings.concurrency
                               ? job->settings.concurrency
                               : without_idle_queue(self, most_load(self, serving->max_requests));
    load times;
    predict_load(self, serving->concurrency, &times);
    model_status status = check_calls(job, times.decode.calls, times.decode.call_count, error);
    if (status == MODEL_OK)
        status = check_calls(job, times.prefill.calls, times.prefill.call_count, error);
    if (status == MODEL_OK)
        status = check_calls(job, &times.transfer, 1, error);
    put_times(self, &times, serving);
    serving->idle_gpus = job->settings.gpus - pool_gpus(&self->decode) - pool_gpus(&self->prefill);
    put_interval(self, serving);
    serving->broken_rule = engine_broken_rule(job, self->decode.layout);
    if (!serving->broken_rule && has_separate_pools(self))
        serving->broken_rule = engine_broken_rule(job, self->prefill.layout);
    return status;
}
