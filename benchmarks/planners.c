/* What one layout and a whole search cost: serving on 288 GPUs, and training on 16,384. Each figure
 * is the processor time of the quickest round. Exits with 1 if a target is missed. */
#include <flitwise/model.h>

#include <err.h>
#include <math.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>

static const double MOST_LAYOUT_S = 20e-6;

/* What is being timed. */
static model_system *cluster;
static model_transformer *model;
static model_job job;
static model_layout layout;
static model_plan *plan;
static model_service service;
static model_deployment deployment;
static model_serving_plan *serving_plan;
static model_error error;

static void check(model_status status)
{
    if (status != MODEL_OK)
        errx(2, "%s", error.message);
}

static double quickest_s(void (*call)(void), int rounds, int calls_in_a_round)
{
    double least_s = INFINITY;
    for (int round = 0; round < rounds; round++) {
        clock_t start = clock();
        for (int i = 0; i < calls_in_a_round; i++)
            call();
        least_s = fmin(least_s, (double)(clock() - start) / CLOCKS_PER_SEC / calls_in_a_round);
    }
    return least_s;
}

static void open_inputs(const char *system_name, const char *model_name)
{
    model_transformer_close(model);
    model_system_close(cluster);
    char path[4096];
    snprintf(path, sizeof path, MODELS "%s.json", model_name);
    check(model_system_open(system_name, &cluster, &error));
    check(model_transformer_open(path, &model, &error));
    printf("%-14s %-12s ", model_name, system_name);
}

static void search_deployments(void)
{
    model_serving_plan_close(serving_plan);
    check(model_serving_plan_search(cluster, model, &service, &deployment, &serving_plan, &error));
}

static void predict_serving(void)
{
    model_serving serving = MODEL_SERVING_INIT;
    check(model_serving_predict(cluster, model, &service, &deployment, &serving, &error));
}

static bool is_serving_quick(const char *system_name, model_pools pools)
{
    open_inputs(system_name, "deepseek-v3");
    service = (model_service){sizeof service,
                              .gpus = 288,
                              .input_tokens = 4000,
                              .output_tokens = 1000,
                              .weights = MODEL_WEIGHTS_FP8,
                              .max_ttft_s = 4,
                              .max_tpot_s = 0.05};
    deployment = (model_deployment){sizeof deployment, .pools = pools};
    double search_s = quickest_s(search_deployments, 3, 1);
    double slowest_s = 0;
    model_serving serving = MODEL_SERVING_INIT;
    for (size_t i = 0; i < model_serving_plan_count(serving_plan); i++) {
        model_serving_plan_deployment(serving_plan, i, &deployment, &serving);
        service.concurrency = serving.concurrency;
        slowest_s = fmax(slowest_s, quickest_s(predict_serving, 10, 50));
    }
    printf("pools %-8s the slowest layout %4.1f us, a search of %5zu %4.0f ms\n",
           model_word(MODEL_WORDS_POOLS, (int)pools), slowest_s * 1e6,
           model_serving_plan_searched(serving_plan), search_s * 1e3);
    model_serving_plan_close(serving_plan);
    serving_plan = NULL;
    return slowest_s <= MOST_LAYOUT_S && search_s <= 0.5;
}

static void search_layouts(void)
{
    model_plan_close(plan);
    check(model_plan_search(cluster, model, &job, &layout, &plan, &error));
}

static void predict_step(void)
{
    model_step step = MODEL_STEP_INIT;
    check(model_step_predict(cluster, model, &job, &layout, &step, &error));
}

static void try_upgrades(void)
{
    model_upgrade upgrade = MODEL_UPGRADE_INIT;
    for (size_t i = 0; i < model_plan_upgrade_count(plan); i++)
        check(model_plan_upgrade(plan, i, &upgrade, &error));
}

static bool is_training_quick(const char *system_name, const char *model_name, int global_batch,
                              int seq, model_framework framework)
{
    open_inputs(system_name, model_name);
    job = (model_job){sizeof job, .gpus = 16384, global_batch, seq, .framework = framework};
    layout = (model_layout){sizeof layout, .schedule = MODEL_SCHEDULE_SUPPORTED};
    double search_s = quickest_s(search_layouts, 3, 1);
    model_plan_job(plan, &job);
    model_plan_layout(plan, 0, &layout, NULL);
    layout.cp_exchange = MODEL_CP_EXCHANGE_AUTO;
    layout.dispatch = MODEL_DISPATCH_AUTO;
    double layout_s = quickest_s(predict_step, 200, 50);
    printf("%-8s batch %5d: a layout %4.1f us, a search of %6zu %4.0f ms, upgrades %4.0f ms\n",
           model_word(MODEL_WORDS_FRAMEWORK, framework), global_batch, layout_s * 1e6,
           model_plan_searched(plan), search_s * 1e3, quickest_s(try_upgrades, 1, 1) * 1e3);
    model_plan_close(plan);
    plan = NULL;
    return layout_s <= MOST_LAYOUT_S && search_s <= 1;
}

static bool has_stayed_under(double most_mib)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("peak memory %.1f MiB\n", (double)usage.ru_maxrss / 1024);
    return (double)usage.ru_maxrss / 1024 <= most_mib;
}

int main(void)
{
    bool met = is_serving_quick("dgx-b200", MODEL_POOLS_SHARED);
    met &= is_serving_quick("dgx-b200", MODEL_POOLS_BOTH);
    met &= is_serving_quick("gb200-nvl72", MODEL_POOLS_SHARED);
    met &= is_serving_quick("gb200-nvl72", MODEL_POOLS_BOTH);
    met &= has_stayed_under(50);
    met &= is_training_quick("dgx-h100", "llama3.1-405b", 2048, 8192, MODEL_FRAMEWORK_MEGATRON);
    met &= is_training_quick("dgx-h100", "deepseek-v3", 16384, 4096, MODEL_FRAMEWORK_MEGATRON);
    met &= is_training_quick("gb200-nvl72", "deepseek-v3", 16384, 4096, MODEL_FRAMEWORK_MEGATRON);
    /* A batch with many divisors, and then every schedule too. */
    met &= is_training_quick("hgx-h800", "deepseek-v3", 15360, 4096, MODEL_FRAMEWORK_MEGATRON);
    met &= is_training_quick("hgx-h800", "deepseek-v3", 15360, 4096, MODEL_FRAMEWORK_OTHER);
    return has_stayed_under(100) && met ? 0 : 1;
}
