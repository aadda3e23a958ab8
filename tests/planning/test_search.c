/* The search, its rules, its ties and its upgrades. */
#include "plans.h"

#include <string.h>

static model_step step_at(const model_plan *plan, size_t index, model_layout *layout)
{
    model_step step = MODEL_STEP_INIT;
    require(model_plan_layout(plan, index, layout, &step) == MODEL_OK, "no layout %zu", index);
    return step;
}

#define SMALL_MODEL(rest)                                                                          \
    "{\"num_hidden_layers\": 6, \"hidden_size\": 4096, \"intermediate_size\": 14336, "             \
    "\"num_attention_heads\": 32, \"num_key_value_heads\": 8, \"vocab_size\": 32000, " rest "}"
#define SMALL_DENSE SMALL_MODEL("\"model_type\": \"llama\"")
#define SMALL_MOE                                                                                  \
    SMALL_MODEL("\"model_type\": \"mixtral\", \"num_local_experts\": 4, \"num_experts_per_tok\": " \
                "2")

/* Whether the search tries this layout of a 6-layer model on nodes of 8, by docs/planning.md. */
static bool is_tried(const model_job *job, const model_layout *layout)
{
    int chunks = layout->pp * layout->vp;
    bool is_v =
        layout->schedule == MODEL_SCHEDULE_ZB_V || layout->schedule == MODEL_SCHEDULE_DUALPIPE_V;
    bool can_replicate = layout->zero == MODEL_ZERO_FULL && job->gpus / layout->pp > 8;
    return (layout->vp == 1 || is_v || (chunks - 6 % chunks) % chunks <= 3) &&
           (layout->replicas == 1 || can_replicate) && layout->recompute_layers * chunks < 6 &&
           layout->schedule != MODEL_SCHEDULE_AUTO;
}

/* Takes the next digit of a number whose digits have different bases. */
static int take_digit(int *number, int base)
{
    int digit = *number % base;
    *number /= base;
    return digit;
}

/* Sets all but the degrees. Returns false past the last variant. */
static bool set_variant(const scenario *asked, model_layout *layout, int number)
{
    bool has_experts = strstr(asked->model, "experts") != NULL;
    bool has_pipeline = layout->pp > 1;
    int recomputation = take_digit(&number, 2 + (6 + layout->pp - 1) / layout->pp);
    layout->recompute = recomputation < 2 ? 1 + recomputation : MODEL_RECOMPUTE_FULL;
    layout->recompute_layers = recomputation < 2 ? 0 : recomputation - 2;
    layout->zero = (model_zero)(1 + take_digit(&number, 4));
    layout->vp = 1 + take_digit(&number, has_pipeline ? 8 / layout->pp + (layout->pp > 8) : 1);
    layout->schedule =
        take_digit(&number, has_pipeline && asked->layout.schedule ? MODEL_SCHEDULE_SUPPORTED : 1);
    layout->cp_exchange = (model_cp_exchange)(1 + take_digit(&number, layout->cp > 1 ? 3 : 1));
    layout->etp = 1 << take_digit(&number, has_experts ? 1 + __builtin_ctz(layout->tp) : 1);
    layout->ep_overlap = take_digit(&number, layout->ep > 1 ? 2 : 1) ? ON : OFF;
    layout->replicas = 1 + take_digit(&number, asked->job.gpus / layout->pp > 8 ? 2 : 1);
    layout->micro_batch = 1 << number;
    int dp = asked->job.gpus / (layout->tp * layout->cp * layout->pp);
    return layout->micro_batch * dp <= asked->job.global_batch;
}

static double quickest_variant_s(const model_system *system, const model_transformer *model,
                                 const scenario *asked, model_layout layout)
{
    const model_job *job = &asked->job;
    double best_s = INFINITY;
    for (int number = 0; set_variant(asked, &layout, number); number++) {
        model_step step = MODEL_STEP_INIT;
        if (is_tried(job, &layout) &&
            model_step_predict(system, model, job, &layout, &step, NULL) == MODEL_OK && step.fits &&
            step.step_s < best_s && !(layout.recompute_layers && step.tight) &&
            !model_step_note(system, model, job, &layout, 0))
            best_s = step.step_s;
    }
    return best_s;
}

#define ANY_SCHEDULE LAYOUT(.schedule = MODEL_SCHEDULE_SUPPORTED)

/* The limits on memory make recomputation and sharding count. */
static const scenario searches[] = {
    {"dgx-h100", SMALL_DENSE, JOB(16, 16, 8192, .memory_limit_bytes = 9e9), MODEL_LAYOUT_INIT},
    {"pcie-gen4", SMALL_DENSE, JOB(8, 16, 512, .attention = MODEL_ATTENTION_PLAIN),
     MODEL_LAYOUT_INIT},
    {"dgx-h100", SMALL_MOE, JOB(8, 8, 4096, .precision = MODEL_PRECISION_FP8), MODEL_LAYOUT_INIT},
    {"dgx-h100", SMALL_DENSE, JOB(16, 16, 4096, .framework = MODEL_FRAMEWORK_TORCHTITAN),
     ANY_SCHEDULE},
    {"dgx-h100", SMALL_MOE,
     JOB(4, 8, 4096, .framework = MODEL_FRAMEWORK_OTHER, .memory_limit_bytes = 30e9), ANY_SCHEDULE},
};

START_TEST(pruning_loses_nothing_against_trying_every_layout)
{
    const scenario *asked = &searches[_i];
    const model_plan *plan = plan_of(asked);
    model_system *system = open_system(asked->system);
    model_transformer *model = open_model(asked->model);
    size_t count = model_plan_count(plan);
    double last_s = count < MODEL_MAX_LAYOUTS ? 1e9 : step_at(plan, count - 1, NULL).step_s;
    size_t expected = 0;
    for (int powers = 0; powers < 6 * 6 * 6 * 4; powers++) {
        model_layout layout = LAYOUT(.tp = 1 << powers % 6, .pp = 1 << powers / 6 % 6,
                                     .cp = 1 << powers / 36 % 6, .ep = 1 << powers / 216);
        if (layout.tp * layout.pp * layout.cp <= asked->job.gpus)
            expected += quickest_variant_s(system, model, asked, layout) <= last_s;
    }
    ck_assert_uint_eq(count, expected);
    for (size_t i = 0; i < count; i++) {
        model_layout found = MODEL_LAYOUT_INIT;
        double step_s = step_at(plan, i, &found).step_s;
        model_layout degrees =
            LAYOUT(.tp = found.tp, .pp = found.pp, .cp = found.cp, .ep = found.ep);
        assert_close(step_s, quickest_variant_s(system, model, asked, degrees));
        ck_assert(i == 0 || step_s >= step_at(plan, i - 1, NULL).step_s);
    }
    model_transformer_close(model);
    model_system_close(system);
}
END_TEST

START_TEST(what_is_given_stays_fixed)
{
    const model_plan *plan =
        plan_of(&(scenario){"dgx-h100", LLAMA_70B, JOB(256, 512, 4096),
                            LAYOUT(.dp = 8, .vp = 2, .micro_batch = 2,
                                   .recompute = MODEL_RECOMPUTE_FULL, .sequence_parallel = OFF)});
    ck_assert_uint_gt(model_plan_count(plan), 3);
    for (size_t i = 0; i < model_plan_count(plan); i++) {
        model_layout layout = MODEL_LAYOUT_INIT;
        ck_assert(step_at(plan, i, &layout).fits);
        ck_assert(layout.dp == 8 && layout.vp == 2 && layout.micro_batch == 2 &&
                  layout.recompute == MODEL_RECOMPUTE_FULL && layout.sequence_parallel == OFF);
        ck_assert_int_eq(layout.tp * layout.cp * layout.pp, 32);
    }
    model_job job = MODEL_JOB_INIT;
    model_plan_job(plan, &job);
    ck_assert(job.precision == MODEL_PRECISION_BF16 && job.overlap == ON);
    ck_assert_str_eq(job.order, "tp-cp-ep-dp-pp");
}
END_TEST

START_TEST(fixed_degrees_rank_their_variants)
{
    const model_plan *plan = plan_of(
        &(scenario){"dgx-h100", LLAMA_8B, JOB(8, 8, 2048), LAYOUT(.tp = 2, .pp = 1, .cp = 1)});
    /* Of 2 micro-batches, 4 stages of sharding and 4 kinds of recomputation. */
    ck_assert_uint_eq(model_plan_searched(plan), 32);
    ck_assert_uint_ge(model_plan_count(plan), 14);
}
END_TEST

START_TEST(an_open_schedule_gives_the_best_of_all_schedules)
{
    scenario asked = {"dgx-h100", LLAMA_70B, JOB(64, 64, 4096), LAYOUT(.pp = 4)};
    model_layout layout = MODEL_LAYOUT_INIT;
    step_at(plan_of(&asked), 0, &layout);
    ck_assert_int_eq(layout.schedule, MODEL_SCHEDULE_1F1B);

    double best_s = INFINITY;
    for (int schedule = 0; model_word(MODEL_WORDS_SCHEDULE, schedule); schedule++) {
        asked.layout.schedule = (model_schedule)schedule;
        model_step step = step_at(plan_of(&asked), 0, NULL);
        if (schedule != MODEL_SCHEDULE_AUTO && step.fits)
            best_s = fmin(best_s, step.step_s);
    }
    int automatic = 0;
    ck_assert_int_eq(model_parse_word(MODEL_WORDS_SCHEDULE, "auto", &automatic, NULL), MODEL_OK);
    ck_assert_int_eq(automatic, MODEL_SCHEDULE_AUTO);
    asked.layout.schedule = MODEL_SCHEDULE_AUTO;
    const model_plan *plan = plan_of(&asked);
    for (size_t i = 0; i < model_plan_count(plan); i++) {
        step_at(plan, i, &layout);
        ck_assert_int_ne(layout.schedule, MODEL_SCHEDULE_AUTO);
    }
    assert_close(step_at(plan, 0, &asked.layout).step_s, best_s);
    asked.layout.schedule = MODEL_SCHEDULE_AUTO;
    assert_close(step_of(&asked).step_s, best_s);
}
END_TEST

START_TEST(ties_are_much_closer_than_the_error_of_a_step)
{
    const model_plan *plan =
        plan_of(&(scenario){"dgx-h100", LLAMA_70B, JOB(128, 256, 8192), MODEL_LAYOUT_INIT});
    model_step best = step_at(plan, 0, NULL);
    size_t ties = 0;
    for (size_t i = 0; i < model_plan_count(plan); i++) {
        model_step step = step_at(plan, i, NULL);
        double gap = step.step_s / best.step_s - 1;
        ck_assert(step.tied ? gap < best.expected_error / 2 && i == ties : gap > 0.015);
        ties += step.tied;
    }
    ck_assert(ties >= 1 && ties < 10);
}
END_TEST

START_TEST(a_layout_given_in_full_is_evaluated_though_it_does_not_fit)
{
    scenario asked = {"dgx-h100", LLAMA_70B, JOB(8, 8, 8192), LAYOUT(.tp = 2)};
    const model_plan *plan = fixed_plan(&asked);
    ck_assert_uint_eq(model_plan_count(plan), 1);
    model_step step = step_at(plan, 0, NULL);
    ck_assert(!step.fits && !step.tied);
    assert_close(step.step_s, step_of(&asked).step_s);
    assert_close(step.excess_bytes, step.memory_bytes - step.memory_limit_bytes);
}
END_TEST

START_TEST(the_nearest_miss_is_the_least_memory_that_would_do)
{
    scenario asked = {"dgx-h100", LLAMA_405B, JOB(64, 64, 8192), MODEL_LAYOUT_INIT};
    model_step nearest = step_at(plan_of(&asked), 0, NULL);
    ck_assert(!nearest.fits);
    ck_assert_double_gt(nearest.memory_bytes, 18 * 405e9 / 64);
    asked.job.memory_limit_bytes = nearest.memory_bytes - 1;
    assert_close(step_at(plan_of(&asked), 0, NULL).excess_bytes, 1);
    asked.job.memory_limit_bytes = nearest.memory_bytes;
    ck_assert(step_at(plan_of(&asked), 0, NULL).fits);
}
END_TEST

#define ON_H100(model, gpus, batch, seq, ...)                                                      \
    {                                                                                              \
        "dgx-h100", model, JOB(gpus, batch, seq), LAYOUT(__VA_ARGS__)                              \
    }
#define WITH_JOB(system, ...)                                                                      \
    {                                                                                              \
        system, LLAMA_8B, JOB(__VA_ARGS__), MODEL_LAYOUT_INIT                                      \
    }

static const struct {
    scenario asked;
    model_status status;
    const char *words;
} impossible[] = {
    {ON_H100(LLAMA_8B, 24, 24, 4096, .tp = 3), MODEL_ERROR_LAYOUT,
     "32 attention heads are not divisible by tp 3"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .tp = 4, .pp = 4), MODEL_ERROR_LAYOUT,
     "8 GPUs are not divisible by tp 4 x cp 1 x pp 4"},
    {ON_H100(LLAMA_8B, 8, 12, 4096, .tp = 2, .pp = 1, .cp = 1, .micro_batch = 2),
     MODEL_ERROR_LAYOUT, "global batch of 12 is not divisible by dp 4 x micro-batch 2"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .tp = 2, .pp = 1, .cp = 1, .dp = 2), MODEL_ERROR_LAYOUT,
     "does not make the 8 GPUs"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .pp = 8, .vp = 5), MODEL_ERROR_LAYOUT,
     "more stages than the 32 layers"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .pp = 1, .vp = 2), MODEL_ERROR_LAYOUT, "needs pp above 1"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .schedule = (model_schedule)99), MODEL_ERROR_ARGUMENT,
     "schedule"},
    {ON_H100(LLAMA_8B, 8, 8, 4100, .cp = 4), MODEL_ERROR_LAYOUT,
     "seq 4100 is not divisible by 2 x cp 4"},
    {ON_H100(LLAMA_8B, 8, 8, 4100, .tp = 8, .sequence_parallel = ON), MODEL_ERROR_LAYOUT,
     "as sequence parallelism needs"},
    {ON_H100(LLAMA_8B, 64, 8, 4096, .tp = 8, .cp = 8, .cp_exchange = MODEL_CP_EXCHANGE_ALLTOALL),
     MODEL_ERROR_LAYOUT, "as an all-to-all exchange needs"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .ep = 2), MODEL_ERROR_LAYOUT, "the model is dense"},
    {ON_H100(MIXTRAL, 24, 24, 4096, .ep = 3), MODEL_ERROR_LAYOUT,
     "8 experts are not divisible by ep 3"},
    {ON_H100(MIXTRAL, 8, 8, 4096, .ep = 8, .pp = 2), MODEL_ERROR_LAYOUT, "a stage's 4 GPUs"},
    {ON_H100(MIXTRAL, 8, 8, 4096, .ep = 8, .etp = 2), MODEL_ERROR_LAYOUT, "by ep 8 x etp 2"},
    {ON_H100(MIXTRAL, 24, 24, 4096, .etp = 3), MODEL_ERROR_LAYOUT, "not divisible by etp 3"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .etp = 2), MODEL_ERROR_LAYOUT, "etp 2 needs experts"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .tp = 4, .replicas = 4), MODEL_ERROR_LAYOUT,
     "2 data parallel ranks are not divisible by replicas 4"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .zero = MODEL_ZERO_REPLICATED, .replicas = 2),
     MODEL_ERROR_LAYOUT, "zero 0 shards none"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .recompute = MODEL_RECOMPUTE_NONE, .recompute_layers = 2),
     MODEL_ERROR_LAYOUT, "needs recompute full"},
    {WITH_JOB("dgx-h100", 37, 8, 4096), MODEL_ERROR_LAYOUT,
     "global batch of 8 is not divisible by dp 37"},
    {ON_H100(DEEPSEEK, 887040, 14414400, 1441440, .tp = 0), MODEL_ERROR_UNSUPPORTED,
     "give one of them"},
    {ON_H100(LLAMA_8B, 8, 8, 4096, .tp = -1), MODEL_ERROR_ARGUMENT, "tp must be from 1"},
    {WITH_JOB("dgx-h100", 8, 8, 0), MODEL_ERROR_ARGUMENT, "seq must be"},
    {WITH_JOB("dgx-h100", 8, 8, 8, .imbalance = 0.5), MODEL_ERROR_ARGUMENT, "1 or more"},
    {WITH_JOB("dgx-h100", 8, 8, 8, .order = "tp-tp"), MODEL_ERROR_ARGUMENT, "names tp twice"},
    {WITH_JOB("dgx-h100", 8, 8, 8, .order = "tensor"), MODEL_ERROR_ARGUMENT,
     "order: unknown dimension"},
    {WITH_JOB("dgx-a100", 8, 8, 8, .precision = MODEL_PRECISION_FP8), MODEL_ERROR_UNSUPPORTED,
     "cannot train in fp8"},
    {WITH_JOB("dgx1-v100", 8, 8, 8), MODEL_ERROR_UNSUPPORTED, "choose the precision fp16"},
    {WITH_JOB("accelerator: h100-sxm\nlibrary: nccl\nper_node: 8\n"
              "tiers: {nvlink: {topology: switch, link: nvlink4}}",
              16, 16, 8),
     MODEL_ERROR_PLACEMENT, "no network"},
};

START_TEST(an_impossible_job_names_the_rule_that_it_breaks)
{
    const model_plan *plan = NULL;
    model_error error;
    ck_assert_int_eq(try_plan(&impossible[_i].asked, &plan, &error), impossible[_i].status);
    assert_mentions(error.message, impossible[_i].words);
}
END_TEST

static const struct {
    const char *system;
    const char *name;
    const char *upgraded;
} upgrades[] = {
    {"extends: dgx-h100\ntiers.nvlink.links: 2", "nvlink",
     "extends: dgx-h100\ntiers.nvlink.links: 4"},
    {"extends: dgx-h100\ntiers.network.via.lanes: 2", "network.via",
     "extends: dgx-h100\ntiers.network.via.lanes: 4"},
    {"extends: dgx-h100\ntiers.network: {rack: 1, oversubscription: 16}",
     "network.oversubscription", "extends: dgx-h100\ntiers.network.rack: 1"},
};

START_TEST(an_upgrade_is_what_a_search_of_the_better_system_finds)
{
    scenario asked = {upgrades[_i].upgraded, MIXTRAL, JOB(64, 64, 4096), LAYOUT(.ep = 8)};
    double upgraded_s = step_at(plan_of(&asked), 0, NULL).step_s;
    asked.system = upgrades[_i].system;
    const model_plan *plan = plan_of(&asked);
    model_upgrade upgrade = MODEL_UPGRADE_INIT;
    for (size_t i = 0; strcmp(upgrade.name, upgrades[_i].name) != 0; i++)
        ck_assert_int_eq(model_plan_upgrade(plan, i, &upgrade, NULL), MODEL_OK);
    /* It also tries the present best layout, whose dispatch a new search may not choose. */
    ck_assert(upgrade.step_s <= upgraded_s && upgrade.step_s > 0.99 * upgraded_s);
    assert_close(upgrade.saving, 1 - upgrade.step_s / step_at(plan, 0, NULL).step_s);
    ck_assert_double_gt(upgrade.saving, 0.01);
}
END_TEST

START_TEST(bad_handles_and_indices_are_refused)
{
    const model_plan *plans[] = {NULL, fixed_plan(&(scenario)WITH_JOB("dgx-h100", 8, 8, 8))};
    model_collective call = MODEL_COLLECTIVE_INIT;
    model_upgrade upgrade = MODEL_UPGRADE_INIT;
    for (int i = 0; i < COUNT_OF(plans); i++) {
        ck_assert_int_eq(model_plan_layout(plans[i], 1, NULL, NULL), MODEL_ERROR_ARGUMENT);
        ck_assert_int_eq(model_plan_collective(plans[i], 0, 2, &call), MODEL_ERROR_ARGUMENT);
        ck_assert_int_eq(
            model_plan_upgrade(plans[i], model_plan_upgrade_count(plans[i]), &upgrade, NULL),
            MODEL_ERROR_ARGUMENT);
        ck_assert_uint_eq(model_plan_collective_count(plans[i], 1), 0);
        ck_assert_uint_eq(model_plan_megatron_flags(plans[i], 1, NULL, 0), 0);
        ck_assert_ptr_null(model_plan_note(plans[i], 1, 0));
    }
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("search", &tests);
    add_table_test(tests, pruning_loses_nothing_against_trying_every_layout, searches);
    tcase_add_test(tests, what_is_given_stays_fixed);
    tcase_add_test(tests, fixed_degrees_rank_their_variants);
    tcase_add_test(tests, an_open_schedule_gives_the_best_of_all_schedules);
    tcase_add_test(tests, ties_are_much_closer_than_the_error_of_a_step);
    tcase_add_test(tests, a_layout_given_in_full_is_evaluated_though_it_does_not_fit);
    tcase_add_test(tests, the_nearest_miss_is_the_least_memory_that_would_do);
    add_table_test(tests, an_impossible_job_names_the_rule_that_it_breaks, impossible);
    add_table_test(tests, an_upgrade_is_what_a_search_of_the_better_system_finds, upgrades);
    tcase_add_test(tests, bad_handles_and_indices_are_refused);
    return suite;
}
