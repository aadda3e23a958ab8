/* What one layout and a whole search cost, on 16,384 GPUs. Exits with 1 if a target is missed. */
#include "planner.h"

enum {
    GPUS = 16384
};

static const double MOST_LAYOUT_S = 20e-6;
static const double MOST_SEARCH_S = 1;
static const double MOST_MIB = 100;

typedef struct workload {
    const char *system;
    const char *model;
    int global_batch;
    int seq;
    model_framework framework;
} workload;

static const workload workloads[] = {
    {"dgx-h100", "llama3.1-405b", 2048, 8192, MODEL_FRAMEWORK_MEGATRON},
    {"dgx-h100", "deepseek-v3", 16384, 4096, MODEL_FRAMEWORK_MEGATRON},
    {"gb200-nvl72", "deepseek-v3", 16384, 4096, MODEL_FRAMEWORK_MEGATRON},
    /* A batch with many divisors, and then every schedule too. */
    {"hgx-h800", "deepseek-v3", 15360, 4096, MODEL_FRAMEWORK_MEGATRON},
    {"hgx-h800", "deepseek-v3", 15360, 4096, MODEL_FRAMEWORK_OTHER},
};

static double layout_s(const model_system *system, const model_transformer *model,
                       const model_plan *plan)
{
    model_job job = MODEL_JOB_INIT;
    model_layout layout = MODEL_LAYOUT_INIT;
    model_step step = MODEL_STEP_INIT;
    model_plan_job(plan, &job);
    model_plan_layout(plan, 0, &layout, NULL);
    layout.cp_exchange = MODEL_CP_EXCHANGE_AUTO;
    layout.dispatch = MODEL_DISPATCH_AUTO;
    double least_s = INFINITY;
    for (int round = 0; round < LAYOUT_ROUNDS; round++) {
        double start_s = used_s();
        for (int call = 0; call < CALLS_IN_A_ROUND; call++)
            check(model_step_predict(system, model, &job, &layout, &step, &error));
        least_s = fmin(least_s, (used_s() - start_s) / CALLS_IN_A_ROUND);
    }
    return least_s;
}

static double upgrades_s(const model_plan *plan)
{
    double start_s = used_s();
    model_upgrade upgrade = MODEL_UPGRADE_INIT;
    for (size_t i = 0; i < model_plan_upgrade_count(plan); i++)
        check(model_plan_upgrade(plan, i, &upgrade, &error));
    return used_s() - start_s;
}

static bool meets_targets(const workload *asked)
{
    char path[4096];
    snprintf(path, sizeof path, MODELS "%s.json", asked->model);
    model_system *system = NULL;
    model_transformer *model = NULL;
    check(model_system_open(asked->system, &system, &error));
    check(model_transformer_open(path, &model, &error));
    model_job job = {.size = sizeof job,
                     .gpus = GPUS,
                     .global_batch = asked->global_batch,
                     .seq = asked->seq,
                     .framework = asked->framework};
    model_layout given = {.size = sizeof given, .schedule = MODEL_SCHEDULE_SUPPORTED};
    model_plan *plan = NULL;
    double search_s = INFINITY;
    for (int round = 0; round < SEARCH_ROUNDS; round++) {
        model_plan_close(plan);
        double start_s = used_s();
        check(model_plan_search(system, model, &job, &given, &plan, &error));
        search_s = fmin(search_s, used_s() - start_s);
    }
    double one_s = layout_s(system, model, plan);
    printf("%-14s %-12s %-8s batch %5d: a layout %4.1f us, a search of %6zu %4.0f ms, upgrades "
           "%4.0f ms\n",
           asked->model, asked->system, model_word(MODEL_WORDS_FRAMEWORK, asked->framework),
           asked->global_batch, one_s * 1e6, model_plan_searched(plan), search_s * 1e3,
           upgrades_s(plan) * 1e3);
    model_plan_close(plan);
    model_transformer_close(model);
    model_system_close(system);
    return one_s <= MOST_LAYOUT_S && search_s <= MOST_SEARCH_S;
}

int main(void)
{
    bool met = true;
    for (size_t i = 0; i < sizeof workloads / sizeof *workloads; i++)
        met &= meets_targets(&workloads[i]);
    return print_peak_mib() <= MOST_MIB && met ? 0 : 1;
}
