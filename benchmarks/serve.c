/* What one deployment and a whole search cost, for DeepSeek-V3 on 288 GPUs. Exits with 1 if a
 * target is missed. */
#include "planner.h"

static const double MOST_LAYOUT_S = 20e-6;
static const double MOST_SEARCH_S = 0.5;
static const double MOST_MIB = 50;

/* The slowest of the deployments that the plan ranks, each at its own load. */
static double layout_s(const model_system *system, const model_transformer *model,
                       model_service service, const model_serving_plan *plan)
{
    double most_s = 0;
    model_deployment layout = MODEL_DEPLOYMENT_INIT;
    model_serving serving = MODEL_SERVING_INIT;
    for (size_t i = 0; model_serving_plan_deployment(plan, i, &layout, &serving) == MODEL_OK; i++) {
        service.concurrency = serving.concurrency;
        double least_s = INFINITY;
        for (int round = 0; round < LAYOUT_ROUNDS / 20; round++) {
            double start_s = used_s();
            for (int call = 0; call < CALLS_IN_A_ROUND; call++)
                check(model_serving_predict(system, model, &service, &layout, &serving, &error));
            least_s = fmin(least_s, (used_s() - start_s) / CALLS_IN_A_ROUND);
        }
        most_s = fmax(most_s, least_s);
    }
    return most_s;
}

static bool meets_targets(const char *name, const model_transformer *model, model_pools pools)
{
    model_system *system = NULL;
    check(model_system_open(name, &system, &error));
    model_service service = {.size = sizeof service,
                             .gpus = 288,
                             .input_tokens = 4000,
                             .output_tokens = 1000,
                             .weights = MODEL_WEIGHTS_FP8,
                             .max_ttft_s = 4,
                             .max_tpot_s = 0.05};
    model_deployment given = {.size = sizeof given, .pools = pools};
    model_serving_plan *plan = NULL;
    double search_s = INFINITY;
    for (int round = 0; round < SEARCH_ROUNDS; round++) {
        model_serving_plan_close(plan);
        double start_s = used_s();
        check(model_serving_plan_search(system, model, &service, &given, &plan, &error));
        search_s = fmin(search_s, used_s() - start_s);
    }
    double one_s = layout_s(system, model, service, plan);
    printf("%-12s pools %-8s the slowest layout %4.1f us, a search of %5zu %4.0f ms\n", name,
           model_word(MODEL_WORDS_POOLS, (int)pools), one_s * 1e6,
           model_serving_plan_searched(plan), search_s * 1e3);
    model_serving_plan_close(plan);
    model_system_close(system);
    return one_s <= MOST_LAYOUT_S && search_s <= MOST_SEARCH_S;
}

int main(void)
{
    static const char *const systems[] = {"dgx-b200", "gb200-nvl72"};
    model_transformer *model = NULL;
    check(model_transformer_open(MODELS "deepseek-v3.json", &model, &error));
    bool met = true;
    for (size_t i = 0; i < sizeof systems / sizeof *systems; i++) {
        met &= meets_targets(systems[i], model, MODEL_POOLS_SHARED);
        met &= meets_targets(systems[i], model, MODEL_POOLS_BOTH);
    }
    model_transformer_close(model);
    return print_peak_mib() <= MOST_MIB && met ? 0 : 1;
}
