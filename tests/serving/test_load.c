/* The closed form of the load against a simulation of each request and each step. */
#include "lib/serve/serve.h"
#undef COUNT_OF /* the tests have their own */
#include "services.h"

enum {
    MAX_CLIENTS = 512
};

typedef enum request_state {
    WAITING,
    PREFILLING,
    SENT, /* its cache is on the way to the decode pool, or waits for room there */
    DECODING,
    FINISHED
} request_state;

typedef struct client {
    request_state state;
    int requests_left;
    int prompt_left;
    int length;
    int tokens_left;
    double started_s;
    double ready_s; /* when it entered its state */
    double first_token_s;
} client;

typedef struct simulation {
    const deployment *built;
    const service *job;
    client clients[MAX_CLIENTS];
    int count;
    int room; /* for more requests in the cache */
    unsigned seed;
    int done;
    double ttft_s; /* sums over the requests */
    double tpot_s;
} simulation;

/* As in InferenceMAX, the longest answer is a quarter longer than the shortest. */
static void send_request(simulation *self, client *one, double now_s)
{
    const model_service *settings = &self->job->settings;
    self->seed = self->seed * 1103515245 + 12345;
    double uniform = (self->seed >> 8) / 16777216.0;
    int length = (int)lround(settings->output_tokens * (0.8 + 0.2 * uniform) / 0.9);
    *one = (client){one->requests_left ? WAITING : FINISHED,
                    one->requests_left - 1,
                    settings->input_tokens,
                    length,
                    length,
                    now_s,
                    now_s,
                    0};
}

/* The one that has been in this state for longest; NULL if there is none. */
static client *oldest(simulation *self, request_state state)
{
    client *found = NULL;
    for (client *one = self->clients; one < self->clients + self->count; one++)
        if (one->state == state && (!found || one->ready_s < found->ready_s))
            found = one;
    return found;
}

/* Fills a step with chunks of prompts, and returns their tokens. */
static int take_prompts(simulation *self, double now_s, bool takes_room)
{
    int left = self->job->engine->step_tokens;
    client *one = oldest(self, PREFILLING);
    for (one = one ? one : oldest(self, WAITING); one && left && one->ready_s <= now_s;
         one = oldest(self, WAITING)) {
        if (one->state == WAITING && takes_room && self->room == 0)
            break;
        self->room -= one->state == WAITING && takes_room;
        int chunk = one->prompt_left < left ? one->prompt_left : left;
        one->state = PREFILLING;
        one->prompt_left -= chunk;
        left -= chunk;
    }
    return self->job->engine->step_tokens - left;
}

static int count_decoding(const simulation *self)
{
    int count = 0;
    for (int i = 0; i < self->count; i++)
        count += self->clients[i].state == DECODING;
    return count;
}

static double step_s(const serving_pool *on, int decodes, int prompt_tokens)
{
    step_cost cost;
    cost_step(on, (step_batch){decodes, prompt_tokens, 1}, &cost);
    return cost.time_s;
}

static void give_tokens(simulation *self, double now_s)
{
    for (client *one = self->clients; one < self->clients + self->count; one++) {
        if (one->state != DECODING || --one->tokens_left > 0)
            continue;
        self->ttft_s += one->first_token_s - one->started_s;
        self->tpot_s += (now_s - one->first_token_s) / (one->length - 1);
        self->done++;
        self->room++;
        send_request(self, one, now_s);
    }
}

static void start_decoding(client *one, double now_s)
{
    one->state = DECODING;
    one->first_token_s = now_s;
    one->tokens_left--;
}

static void run_shared(simulation *self, int total)
{
    for (double now_s = 0; self->done < total;) {
        int prompt_tokens = take_prompts(self, now_s, true);
        int decodes = prompt_tokens && !self->job->engine->mixes_prefill ? 0 : count_decoding(self);
        now_s += step_s(&self->built->decode, decodes, prompt_tokens);
        if (decodes)
            give_tokens(self, now_s);
        for (client *one = self->clients; one < self->clients + self->count; one++)
            if (one->state == PREFILLING && one->prompt_left == 0)
                start_decoding(one, now_s);
    }
}

static double run_prefill_step(simulation *self, double now_s)
{
    now_s += step_s(&self->built->prefill, 0, take_prompts(self, now_s, false));
    double transfer_s =
        cache_transfer(&self->built->prefill, &self->built->decode).prediction.time_s;
    for (client *one = self->clients; one < self->clients + self->count; one++) {
        if (one->state == PREFILLING && one->prompt_left == 0) {
            one->state = SENT;
            one->ready_s = now_s + transfer_s;
        }
    }
    return now_s;
}

static double run_decode_step(simulation *self, double now_s)
{
    for (client *one; self->room && (one = oldest(self, SENT)) && one->ready_s <= now_s;
         self->room--)
        start_decoding(one, now_s);
    now_s += step_s(&self->built->decode, count_decoding(self), 0);
    give_tokens(self, now_s);
    return now_s;
}

/* When a pool that is free at `free_s` can start a step. */
static double next_start_s(simulation *self, double free_s, request_state busy,
                           request_state queued)
{
    if (oldest(self, busy))
        return free_s;
    return oldest(self, queued) ? fmax(free_s, oldest(self, queued)->ready_s) : INFINITY;
}

static void run_separate(simulation *self, int total)
{
    for (double prefill_free_s = 0, decode_free_s = 0; self->done < total;) {
        double prefill_s = next_start_s(self, prefill_free_s, PREFILLING, WAITING);
        double decode_s = next_start_s(self, decode_free_s, DECODING, SENT);
        if (prefill_s <= decode_s)
            prefill_free_s = run_prefill_step(self, prefill_s);
        else
            decode_free_s = run_decode_step(self, decode_s);
    }
}

#define LOAD(gpus, input, output, clients, ...)                                                    \
    "dgx-h100", LLAMA_70B, SERVICE(gpus, input, output, FP8, .concurrency = clients, __VA_ARGS__)
#define VLLM   .engine = MODEL_ENGINE_VLLM
#define SGLANG .engine = MODEL_ENGINE_SGLANG

static const serving_case loads[] = {
    {LOAD(4, 1000, 200, 1, VLLM), DEPLOYMENT()},
    {LOAD(4, 1000, 1000, 4, VLLM), DEPLOYMENT()},
    {LOAD(4, 1000, 1000, 64, VLLM), DEPLOYMENT()},
    {LOAD(4, 7000, 900, 16, VLLM), DEPLOYMENT()},
    {LOAD(8, 1000, 250, 256, VLLM), DEPLOYMENT()},
    {LOAD(8, 4000, 128, 32, VLLM), DEPLOYMENT()},
    {LOAD(8, 30000, 500, 8, VLLM), DEPLOYMENT()},
    {LOAD(2, 8000, 500, 64, VLLM), DEPLOYMENT()}, /* the cache is full */
    {LOAD(8, 4000, 20, 128, VLLM), DEPLOYMENT()}, /* every step is full of prompts */
    {LOAD(4, 1000, 1000, 64, SGLANG), DEPLOYMENT()},
    {LOAD(4, 7000, 900, 16, SGLANG), DEPLOYMENT()},
    {LOAD(8, 2000, 500, 8, VLLM), DEPLOYMENT(.tp = 4, .prefill_tp = 4)},
    {LOAD(8, 2000, 500, 64, VLLM), DEPLOYMENT(.tp = 4, .prefill_tp = 4)},
    {LOAD(8, 8000, 200, 64, VLLM), DEPLOYMENT(.tp = 4, .prefill_tp = 4)}, /* prefill is the limit */
    {LOAD(8, 4000, 2000, 128, VLLM),
     DEPLOYMENT(.tp = 2, .replicas = 1, .prefill_tp = 4)}, /* the cache is */
};

/* The simulation has no server in front of its steps. */
static model_system *open_without_frontend(void)
{
    static const model_override overrides[] = {{"engines.vllm.frontend", NULL, 0},
                                               {"engines.vllm.queue_steps", NULL, 0},
                                               {"engines.sglang.frontend", NULL, 0},
                                               {"engines.sglang.queue_steps", NULL, 0}};
    model_system *stock = NULL;
    ck_assert_int_eq(model_system_open("dgx-h100", &stock, NULL), MODEL_OK);
    model_system *system = NULL;
    ck_assert_int_eq(model_system_derive(stock, overrides, COUNT_OF(overrides), &system, NULL),
                     MODEL_OK);
    model_system_close(stock);
    return system;
}

START_TEST(the_load_model_is_within_a_tenth_of_the_simulation)
{
    const serving_case *asked = &loads[_i];
    model_system *system = open_without_frontend();
    model_transformer *model = NULL;
    ck_assert_int_eq(model_transformer_open(asked->model, &model, NULL), MODEL_OK);
    service job;
    deployment built;
    ck_assert_int_eq(service_import(system, model, &asked->service, &job, NULL), MODEL_OK);
    ck_assert_int_eq(deployment_predict(&job, &asked->deployment, &built, NULL), MODEL_OK);
    simulation run = {&built, &job, .count = job.settings.concurrency, .seed = 1,
                      .room = (int)requests_that_fit(&built.decode, job.mean_context)};
    for (int i = 0; i < run.count; i++) {
        run.clients[i].requests_left = job.settings.requests_per_client;
        send_request(&run, &run.clients[i], 0);
    }
    (built.prefill.layout.replicas ? run_separate : run_shared)(
        &run, run.count * job.settings.requests_per_client);

    double ttft = built.result.ttft_s / (run.ttft_s / run.done);
    double tpot = built.result.tpot_s / (run.tpot_s / run.done);
    ck_assert_msg(fabs(ttft - 1) < 0.1 && fabs(tpot - 1) < 0.1, "TTFT x %.3f, TPOT x %.3f", ttft,
                  tpot);
    model_transformer_close(model);
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = tcase_create("simulation");
    Suite *suite = suite_create("serving load");
    suite_add_tcase(suite, tests);
    add_table_test(tests, the_load_model_is_within_a_tenth_of_the_simulation, loads);
    return suite;
}
