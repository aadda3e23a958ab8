/* The mean times of a deployment under a number of clients, from queueing theory. */
#include "serving.h"

/* The steps that one prompt's chunks take, since they follow each other through the stages. */
static double prompt_steps(const serving_pool *self)
{
    return 1 + (self->job->prompt_chunks - 1) / self->layout.pp;
}

/* A pipeline keeps one batch in each stage, and a token passes through them all. */
static step_batch decode_batch(const serving_pool *self, double running)
{
    return (step_batch){max(running / self->layout.pp, 1), 0, 0};
}

double prefill_alone_s(const serving_pool *self, double ranks, step_cost *step)
{
    double tokens = self->job->settings.input_tokens / self->job->prompt_chunks;
    cost_step(self, (step_batch){0, tokens, ranks}, step);
    return step->time_s * prompt_steps(self);
}

/* All clients start at once, so a first request waits for half of the other prompts, and then for
 * the rest of its own step. */
static double opening_wait_s(const serving_pool *self, double requests)
{
    double in_step = min(self->full_batch_prompts, requests);
    return (requests - 1 + max(in_step - 1, 0)) / 2 * self->prompt_interval_s;
}

/* The requests that a replica runs at once. The others wait for room in the cache or, where prompts
 * share the decode steps, for room in those steps. */
static double running_requests(const serving_pool *self, double requests, bool mixes)
{
    const service *job = self->job;
    double room = max(requests_that_fit(self, job->mean_context), self->dp);
    double fed = 1 + self->full_batch_prompts * job->settings.output_tokens;
    return min(requests, mixes ? min(room, fed) : room);
}

/* A step that has prompts in it. `arrivals` is the prompts that come during each decode step. Those
 * that come within `gather_steps` of each other share a step, each on its own rank if it can. */
static step_batch prefill_batch(const serving_pool *self, double arrivals, double gather_steps,
                                double *prefill_share)
{
    const service *job = self->job;
    double chunks = 1 + arrivals * job->prompt_chunks * gather_steps;
    double slots = min(chunks, (double)self->dp * self->layout.pp); /* ranks, in all stages */
    double chunk_tokens = job->settings.input_tokens / job->prompt_chunks;
    double tokens = min(chunks / slots * chunk_tokens, job->engine->step_tokens);
    *prefill_share = arrivals * job->settings.input_tokens / (slots * tokens);
    return (step_batch){0, tokens, min(slots, self->dp)};
}

/* While a request decodes, each of the other running requests is replaced once, and so prefills. */
static void predict_shared(deployment *self, int concurrency)
{
    const serving_pool *pool = &self->decode;
    const service *job = pool->job;
    const engine_description *engine = job->engine;
    double requests = max((double)concurrency / pool->layout.replicas, 1);
    double running = running_requests(pool, requests, engine->mixes_prefill);
    double arrivals = (running - 1) / job->settings.output_tokens;
    /* Data-parallel ranks all wait for one that prefills, so engines hold a prompt for others. */
    double held_steps = pool->dp > 1 ? engine->balance_steps : 0;
    double share = 0;
    step_batch prompts = prefill_batch(pool, arrivals, 1 + held_steps, &share);
    step_batch decodes = decode_batch(pool, running);
    prompts.decodes = engine->mixes_prefill ? decodes.decodes : 0;
    cost_step(pool, decodes, &self->decode_step);
    cost_step(pool, prompts, &self->prefill_step);
    double decode_s = self->decode_step.time_s;
    double prefill_s = self->prefill_step.time_s;
    double stall_s = engine->mixes_prefill ? prefill_s - decode_s : prefill_s;

    self->running = running;
    /* A client's last request sees only half as many prompts, since no new ones follow. */
    self->prefill_share = share * (1 - 0.5 / job->settings.requests_per_client);
    self->result.tpot_s = decode_s + self->prefill_share * stall_s;

    /* A prompt may find another under way. The opening burst has spaced them out, which halves the
     * half of a prompt that it would then wait at random. */
    double busy = share * prefill_s / (decode_s + share * stall_s);
    double held_s = min(held_steps, (pool->dp - 1) / max(arrivals, 1e-9)) / 2 * (1 - 1 / running);
    double served_s = engine->frontend_s + (engine->queue_steps + held_s) * decode_s +
                      prefill_s * (prompt_steps(pool) + busy * job->prompt_chunks / 4) +
                      opening_wait_s(pool, running) / job->settings.requests_per_client;
    /* By Little's law, each request that runs has requests / running - 1 that wait behind it. */
    double request_s = served_s + (job->settings.output_tokens - 1) * self->result.tpot_s;
    self->result.ttft_s = served_s + (requests / running - 1) * request_s;
}

/* The requests that decode in one replica, of `requests` that it has: fewer if the prefill pool
 * cannot keep up. It leaves the links out, so a faster one never means a larger, slower batch. */
static double fed_requests(const deployment *self, double requests)
{
    const serving_pool *prefill = &self->prefill;
    const service *job = prefill->job;
    double full_s = serving_step_s(prefill, prefill->full_batch, 0);
    double prompt_s = full_s / prefill->full_batch_prompts;
    double interval_s = prompt_s * self->decode.layout.replicas / prefill->layout.replicas;
    double running = running_requests(&self->decode, requests, false);
    for (int round = 0; round < 6; round++) {
        double decoding_s = job->settings.output_tokens *
                            serving_step_s(&self->decode, decode_batch(&self->decode, running), 0);
        double unhindered = requests * decoding_s / (decoding_s + prompt_s * prefill->dp);
        running = max(min(running, min(unhindered, decoding_s / interval_s)), 1);
    }
    return running;
}

/* The wait w at a server that takes one of `clients` every `interval_s`, when each is away for
 * `away_s` between visits. Its load is r = (clients - 1) x interval / (away + w). Clients that
 * start together come in waves, so w = service x r / (1 - r), twice the M/D/1 wait. That is a
 * quadratic, whose root stays finite past saturation. */
static double closed_queue_wait_s(double clients, double interval_s, double service_s,
                                  double away_s)
{
    double work_s = (clients - 1) * interval_s;
    double excess_s = work_s - away_s;
    return (excess_s + sqrt(excess_s * excess_s + 4 * service_s * work_s)) / 2;
}

static void predict_separate(deployment *self, int concurrency)
{
    const serving_pool *prefill = &self->prefill;
    const serving_pool *decode = &self->decode;
    const service *job = decode->job;
    double requests = max((double)concurrency / decode->layout.replicas, 1);
    self->running = fed_requests(self, requests);
    cost_step(decode, decode_batch(decode, self->running), &self->decode_step);
    self->result.tpot_s = self->decode_step.time_s;
    double decoding_s = (job->settings.output_tokens - 1) * self->result.tpot_s;

    self->transfer = cache_transfer(prefill, decode);
    double transfer_s = self->transfer.prediction.time_s;
    double senders = min((double)prefill->dp * prefill->layout.replicas,
                         (double)decode->dp * decode->layout.replicas);
    double prompt_s = prefill->prompt_interval_s;
    double interval_s = max(prompt_s / prefill->layout.replicas, transfer_s / senders);
    double busy = min((concurrency - 1) * interval_s / (decoding_s + prompt_s), 1);
    double own_s = prefill_alone_s(prefill, 1 + busy * (prefill->dp - 1), &self->prefill_step);
    double served_s = job->engine->frontend_s + own_s + transfer_s +
                      job->engine->queue_steps * self->result.tpot_s;

    double prefill_wait_s = closed_queue_wait_s(
        concurrency, interval_s, own_s / prefill->layout.replicas, served_s + decoding_s);
    double room = running_requests(decode, requests, false);
    double cache_wait_s = (requests / room - 1) * decoding_s - served_s;
    double wait_s = max(prefill_wait_s, cache_wait_s);
    double first_wait_s =
        opening_wait_s(prefill, max((double)concurrency / prefill->layout.replicas, 1));
    self->result.ttft_s =
        served_s + wait_s + max(first_wait_s - wait_s, 0) / job->settings.requests_per_client;
    double decode_gpu_s = self->result.tpot_s * job->settings.output_tokens / self->running *
                          replica_gpus(decode->layout);
    self->result.balanced_ratio = prompt_s * replica_gpus(prefill->layout) / decode_gpu_s;
}

void predict_load(deployment *self, int concurrency)
{
    const model_service *settings = &self->job->settings;
    model_serving *result = &self->result;
    if (self->prefill.layout.replicas)
        predict_separate(self, concurrency);
    else
        predict_shared(self, concurrency);
    result->concurrency = concurrency;
    result->ttft_s *= self->job->ttft_scale;
    result->tpot_s *= self->job->tpot_scale;
    /* Each client gets one request's tokens in one request's time. */
    result->tokens_per_s = (double)concurrency * settings->output_tokens /
                           (result->ttft_s + (settings->output_tokens - 1) * result->tpot_s);
    double ttft = settings->max_ttft_s > 0 ? result->ttft_s / settings->max_ttft_s : 0;
    double tpot = settings->max_tpot_s > 0 ? result->tpot_s / settings->max_tpot_s : 0;
    result->target_miss = max(max(ttft, tpot) - 1, 0);
}
