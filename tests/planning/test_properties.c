/* What holds for random layouts on every preset. */
#include "library/trial.h"
#include "plans.h"

#include <stdio.h>
#include <string.h>

enum {
    TRIALS = 300
};

/* A faster link may slow a step by this fraction, since another pipeline rank may become the
 * slowest, and the dispatch is chosen by its own cost and not by the whole step's. */
static const double TOLERANCE = 0.003;

/* The nth preset that has an accelerator to train on; NULL past the last. */
static const char *training_preset(int index)
{
    for (int i = 0; i < stock_count(MODEL_PART_SYSTEM); i++) {
        const char *name = model_stock_name(MODEL_PART_SYSTEM, (size_t)i);
        if (strcmp(name, "cpu-host") != 0 && index-- == 0)
            return name;
    }
    return NULL;
}

typedef struct random_case {
    model_job job;
    model_layout layout;
    char text[256];
} random_case;

static int random_degree(int max_power)
{
    return (1 << random_int(0, max_power)) * (one_in(6) ? 3 : 1);
}

static random_case random_layout(const model_system *system, bool has_experts)
{
    static const char *const orders[] = {"tp", "tp", "tp-pp-dp", "pp", "dp", "cp-pp-tp-dp-ep"};
    model_layout layout =
        LAYOUT(.tp = random_degree(3), .pp = random_degree(3), .cp = random_degree(2),
               .dp = random_degree(4), .micro_batch = random_degree(1),
               .ep = has_experts ? 1 << random_int(0, 5) : 1, .zero = (model_zero)random_int(1, 3),
               .recompute = (model_recompute)random_int(1, 3),
               .sequence_parallel = (model_toggle)random_int(0, 1));
    layout.vp = layout.pp > 1 ? random_int(1, 4) : 1;
    bool has_bf16 = parameter_of(system, "accelerator.bf16").value > 0;
    model_job job = JOB(layout.tp * layout.pp * layout.cp * layout.dp,
                        layout.dp * layout.micro_batch * random_int(1, 32), 72 << random_int(2, 8),
                        .precision = has_bf16 ? MODEL_PRECISION_BF16 : MODEL_PRECISION_FP16,
                        .attention = (model_attention)one_in(4), .overlap = one_in(3) ? OFF : ON,
                        .order = orders[random_int(0, COUNT_OF(orders) - 1)]);
    random_case made = {job, layout, ""};
    snprintf(made.text, sizeof made.text,
             "%s: tp %d pp %d vp %d cp %d dp %d ep %d zero %s, %d x %d tokens, order %s",
             model_system_name(system), layout.tp, layout.pp, layout.vp, layout.cp, layout.dp,
             layout.ep, model_word(MODEL_WORDS_ZERO, layout.zero), job.global_batch, job.seq,
             job.order);
    return made;
}

static void require_parts_add_up(const model_step *step, const char *text)
{
    double sum_s = step->compute_s + step->bubble_s;
    for (int i = 0; i < MODEL_MAX_DIMENSIONS; i++) {
        require(step->exposed_s[i] >= 0 && step->exposed_s[i] <= step->traffic_s[i] * (1 + 1e-9),
                "%s: dimension %d exposes %g s of %g s", text, i, step->exposed_s[i],
                step->traffic_s[i]);
        sum_s += step->exposed_s[i];
    }
    require(isfinite(sum_s) && is_close(step->step_s, sum_s) && step->bubble_s >= 0, "%s", text);
    require(step->mfu > 0 && step->mfu < 1 && step->memory_bytes > 0, "%s: MFU %g", text,
            step->mfu);
}

static model_system *with_faster_link(const model_system *system, int index)
{
    model_tier tier = MODEL_TIER_INIT;
    model_system_tier(system, index, &tier, NULL);
    char name[128];
    snprintf(name, sizeof name, "tiers.%s.link.signalling", tier.name);
    model_override faster = {name, NULL, 1.5 * parameter_of(system, name).value};
    model_system *derived = NULL;
    ck_assert_int_eq(model_system_derive(system, &faster, 1, &derived, NULL), MODEL_OK);
    return derived;
}

START_TEST(a_step_adds_up_and_a_faster_link_never_slows_it)
{
    random_start(_i);
    model_system *system = open_system(training_preset(_i));
    model_system *faster =
        with_faster_link(system, random_int(0, model_system_tier_count(system) - 1));
    model_transformer *models[] = {open_model(GPT3), open_model(DEEPSEEK)};
    int predicted = 0;
    for (int i = 0; i < TRIALS; i++) {
        const model_transformer *model = models[i % 2];
        random_case one = random_layout(system, i % 2);
        model_step step = MODEL_STEP_INIT;
        model_error error;
        model_status status =
            model_step_predict(system, model, &one.job, &one.layout, &step, &error);
        if (status == MODEL_ERROR_LAYOUT)
            continue;
        require(status == MODEL_OK, "%s: %s", one.text, error.message);
        predicted++;
        require_parts_add_up(&step, one.text);
        double faster_s = step_on(faster, model, &one.job, &one.layout).step_s;
        require(faster_s <= step.step_s * (1 + TOLERANCE), "%s: %.9g s became %.9g s", one.text,
                step.step_s, faster_s);
    }
    ck_assert_int_gt(predicted, TRIALS / 3);
    model_transformer_close(models[0]);
    model_transformer_close(models[1]);
    model_system_close(faster);
    model_system_close(system);
}
END_TEST

START_TEST(every_preset_has_a_plan_and_upgrades)
{
    const model_plan *plan = NULL;
    scenario asked = {training_preset(_i), LLAMA_8B, JOB(32, 32, 2048), MODEL_LAYOUT_INIT};
    if (try_plan(&asked, &plan, NULL) == MODEL_ERROR_UNSUPPORTED)
        asked.job.precision = MODEL_PRECISION_FP16;
    plan = plan_of(&asked);
    ck_assert_uint_gt(model_plan_upgrade_count(plan), 0);
    for (size_t i = 0; i < model_plan_upgrade_count(plan); i++) {
        model_upgrade upgrade = MODEL_UPGRADE_INIT;
        model_error error;
        require(model_plan_upgrade(plan, i, &upgrade, &error) == MODEL_OK, "%s", error.message);
        require(upgrade.saving > -1e-9 && upgrade.saving < 1, "%s saves %g", upgrade.name,
                upgrade.saving);
    }
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("properties", &tests);
    int presets = stock_count(MODEL_PART_SYSTEM) - 1;
    tcase_add_loop_test(tests, a_step_adds_up_and_a_faster_link_never_slows_it, 0, presets);
    tcase_add_loop_test(tests, every_preset_has_a_plan_and_upgrades, 0, presets);
    return suite;
}
