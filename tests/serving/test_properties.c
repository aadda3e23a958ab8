/* What must hold for every deployment, tried on seeded random ones. */
#include "services.h"

#include <stdio.h>

static const char *const systems[] = {"dgx-h100",   "gb200-nvl72", "pcie-gen5",
                                      "amd-mi300x", "tpu-v5p",     "gaudi3"};

enum {
    TRIALS = 60
};

static int below(unsigned *seed, int limit)
{
    *seed = *seed * 1103515245 + 12345;
    return (int)(*seed >> 16) % limit;
}

static serving_case random_case(unsigned *seed)
{
    const char *const models[] = {LLAMA_8B, LLAMA_70B, DEEPSEEK, MIXTRAL, GPT_OSS, QWEN3_NEXT};
    serving_case asked = {.model = models[below(seed, COUNT_OF(models))],
                          .service = SERVICE(0, 0, 0),
                          .deployment = DEPLOYMENT()};
    model_deployment *layout = &asked.deployment;
    layout->tp = 1 << below(seed, 6);
    layout->pp = 1 << below(seed, 3);
    layout->ep = below(seed, 2) ? layout->tp : 1;
    layout->attention_dp = below(seed, 2) ? ON : OFF;
    layout->pools = below(seed, 3) ? MODEL_POOLS_SHARED : MODEL_POOLS_SEPARATE;
    asked.service.gpus = layout->tp * layout->pp * (2 + below(seed, 3));
    asked.service.input_tokens = 1 << below(seed, 17);
    asked.service.output_tokens = 1 << below(seed, 13);
    asked.service.concurrency = 1 << below(seed, 12);
    asked.service.engine = (model_engine)below(seed, MODEL_ENGINE_TRTLLM + 1);
    asked.service.weights = (model_weights)below(seed, MODEL_WEIGHTS_FP4 + 1);
    return asked;
}

static void require_sound(const model_serving *found, int trial)
{
    double sum_s = found->decode_s + found->interruption_s;
    for (int dimension = 0; dimension < MODEL_MAX_DIMENSIONS; dimension++)
        sum_s += found->traffic_s[dimension];
    require(is_close(sum_s, found->tpot_s) && found->interruption_s >= -1e-12,
            "trial %d: the parts do not add up", trial);
    require(isfinite(found->ttft_s) && found->ttft_s > 0 && found->tokens_per_s > 0 &&
                found->low_tpot_s > 0 && found->low_tpot_s < found->tpot_s &&
                found->tpot_s < found->high_tpot_s,
            "trial %d: a time is out of order", trial);
}

START_TEST(more_concurrency_never_lowers_tpot)
{
    model_system *system = open_system(systems[_i]);
    unsigned seed = (unsigned)_i;
    for (int trial = 0; trial < TRIALS; trial++) {
        serving_case asked = random_case(&seed);
        model_transformer *model = open_model(asked.model);
        double last_s = 0;
        for (int clients = 1; clients < 100000; clients += 1 + clients / 8) {
            asked.service.concurrency = clients;
            model_serving found = serving_on(system, model, &asked.service, &asked.deployment);
            require_sound(&found, trial);
            require(found.tpot_s >= last_s * (1 - 1e-9), "trial %d: TPOT falls from %g to %g at %d",
                    trial, last_s, found.tpot_s, clients);
            last_s = found.tpot_s;
        }
        model_transformer_close(model);
    }
    model_system_close(system);
}
END_TEST

static model_system *with_faster_link(const model_system *system, int index)
{
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    model_system_tier(system, index, &tier, &link);
    char name[128];
    (void)snprintf(name, sizeof name, "tiers.%s.link.rate", tier.name);
    model_override faster = {name, NULL, 2 * link.line_rate_bytes_per_s};
    model_system *derived = NULL;
    ck_assert_int_eq(model_system_derive(system, &faster, 1, &derived, NULL), MODEL_OK);
    return derived;
}

START_TEST(a_faster_link_never_raises_tpot)
{
    model_system *system = open_system(systems[_i]);
    int gains = 0;
    for (int tier = 0; tier < model_system_tier_count(system); tier++) {
        model_system *faster = with_faster_link(system, tier);
        unsigned seed = 100U + (unsigned)_i;
        for (int trial = 0; trial < TRIALS; trial++) {
            serving_case asked = random_case(&seed);
            model_transformer *model = open_model(asked.model);
            double before_s = serving_on(system, model, &asked.service, &asked.deployment).tpot_s;
            double after_s = serving_on(faster, model, &asked.service, &asked.deployment).tpot_s;
            require(after_s <= before_s * (1 + 1e-9), "trial %d: TPOT rises from %g to %g", trial,
                    before_s, after_s);
            gains += after_s < before_s;
            model_transformer_close(model);
        }
        model_system_close(faster);
    }
    ck_assert_int_gt(gains, TRIALS / 4);
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_of("serving properties", &tests);
    add_table_test(tests, more_concurrency_never_lowers_tpot, systems);
    add_table_test(tests, a_faster_link_never_raises_tpot, systems);
    return suite;
}
