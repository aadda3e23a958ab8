/* A step's interval, and its correction by measured steps. */
#include "plans.h"

#include <math.h>
#include <string.h>

/* The truths differ from the stock system in one cause each. */
static const char SLOW_COMPUTE[] =
    "extends: dgx-h100\naccelerator: {bf16: 791 TFLOP/s, memory_rate: 2.68 TB/s}";
static const char SLOW_NVLINK[] = "extends: dgx-h100\nlibrary.link_efficiency: 0.3";

static scenario job_with(int tp, int micro_batch)
{
    return (scenario){"dgx-h100", LLAMA_8B, JOB(8, 64, 8192, .overlap = OFF),
                      LAYOUT(.tp = tp, .micro_batch = micro_batch)};
}

static model_status try_add(model_runs *runs, scenario asked, double step_s, model_error *error)
{
    model_system *system = open_system(asked.system);
    model_transformer *model = open_model(asked.model);
    model_status status =
        model_runs_add_step(runs, system, model, &asked.job, &asked.layout, step_s, error);
    model_transformer_close(model);
    model_system_close(system);
    return status;
}

static double true_s(const char *truth, scenario asked)
{
    asked.system = truth;
    return step_of(&asked).step_s;
}

static void measure(model_runs *runs, const char *truth, scenario asked)
{
    ck_assert_int_eq(try_add(runs, asked, true_s(truth, asked), NULL), MODEL_OK);
}

static model_step step_given(const model_runs *runs, scenario asked)
{
    asked.job.measured = runs;
    return step_of(&asked);
}

static double width(model_step step)
{
    return log(step.high_step_s / step.low_step_s);
}

START_TEST(the_interval_is_wider_where_less_is_known)
{
    scenario asked = job_with(1, 1);
    model_step dense = step_of(&asked);
    ck_assert(dense.low_step_s < dense.step_s && dense.step_s < dense.high_step_s);
    ck_assert_int_eq(dense.evidence, MODEL_EVIDENCE_EXTRAPOLATED);
    ck_assert(dense.compute_correction == 1 && dense.traffic_correction[MODEL_DIMENSION_TP] == 1);
    asked.system = "extends: dgx-h100\naccelerator: l40s";
    model_step unknown = step_of(&asked);
    ck_assert_int_eq(unknown.evidence, MODEL_EVIDENCE_SPECIFICATION);
    ck_assert_double_gt(width(unknown), 1.3 * width(dense));
    scenario experts = {"dgx-h100", MIXTRAL, JOB(8, 64, 8192), LAYOUT(.ep = 8)};
    ck_assert_double_gt(width(step_of(&experts)), width(dense));
}
END_TEST

START_TEST(one_step_corrects_compute_and_narrows_the_interval)
{
    model_runs *runs = model_runs_create();
    measure(runs, SLOW_COMPUTE, job_with(2, 1));
    scenario other = job_with(8, 4);
    model_step step = step_given(runs, other);
    ck_assert_double_eq_tol(step.compute_correction, 1.25, 0.03);
    ck_assert_double_lt(step.traffic_correction[MODEL_DIMENSION_TP], 1.06);
    ck_assert(step.traffic_correction[MODEL_DIMENSION_PP] == 1);
    ck_assert_double_eq_tol(step.step_s / true_s(SLOW_COMPUTE, other), 1, 0.015);
    ck_assert_double_lt(width(step), 0.7 * width(step_of(&other)));
    ck_assert_int_eq(step.evidence, MODEL_EVIDENCE_MEASURED);
    model_runs_close(runs);
}
END_TEST

START_TEST(two_steps_tell_traffic_from_compute)
{
    model_runs *runs = model_runs_create();
    measure(runs, SLOW_NVLINK, job_with(1, 1));
    measure(runs, SLOW_NVLINK, job_with(8, 4));
    scenario between = job_with(4, 2);
    model_step step = step_given(runs, between);
    ck_assert_double_gt(step.traffic_correction[MODEL_DIMENSION_TP], 1.25);
    ck_assert_double_lt(step.compute_correction, 1.1);
    double truth_s = true_s(SLOW_NVLINK, between);
    ck_assert_double_lt(fabs(step.step_s - truth_s), 0.5 * (truth_s - step_of(&between).step_s));
    model_runs_close(runs);
}
END_TEST

START_TEST(the_measured_step_itself_is_reproduced)
{
    static const double ratios[] = {0.7, 1.5, 4};
    scenario asked = job_with(8, 1);
    double step_s = ratios[_i] * step_of(&asked).step_s;
    model_runs *runs = model_runs_create();
    ck_assert_int_eq(try_add(runs, asked, step_s, NULL), MODEL_OK);
    ck_assert_double_eq_tol(step_given(runs, asked).step_s / step_s, 1, 0.02);
    asked.job.measured = runs;
    model_step planned = MODEL_STEP_INIT;
    model_plan_layout(fixed_plan(&asked), 0, NULL, &planned);
    assert_close(planned.step_s, step_of(&asked).step_s);
    model_runs_close(runs);
}
END_TEST

START_TEST(another_system_learns_less)
{
    model_runs *runs = model_runs_create();
    measure(runs, SLOW_COMPUTE, job_with(2, 1));
    scenario other = job_with(2, 1);
    other.system = "dgx-b200";
    model_step step = step_given(runs, other);
    ck_assert(step.compute_correction > 1.05 && step.compute_correction < 1.2);
    ck_assert_int_eq(step.evidence, MODEL_EVIDENCE_EXTRAPOLATED);
    model_runs_close(runs);
}
END_TEST

START_TEST(impossible_steps_are_refused)
{
    model_runs *runs = model_runs_create();
    scenario asked = job_with(2, 1);
    model_step step = step_of(&asked);
    const struct {
        double step_s;
        const char *message;
    } cases[] = {{0.99 * step.step_s * step.mfu, "impossibly quick"},
                 {1000 * step.step_s, "in seconds?"},
                 {-1, "above 0"},
                 {NAN, "above 0"}};
    model_error error;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        ck_assert_int_eq(try_add(runs, asked, cases[i].step_s, &error), MODEL_ERROR_ARGUMENT);
        ck_assert_ptr_nonnull(strstr(error.message, cases[i].message));
    }
    ck_assert_int_eq(try_add(runs, job_with(3, 1), 5, &error), MODEL_ERROR_LAYOUT);
    assert_close(step_given(runs, asked).step_s, step.step_s);
    model_runs_close(runs);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("measured", &tests);
    tcase_add_test(tests, the_interval_is_wider_where_less_is_known);
    tcase_add_test(tests, one_step_corrects_compute_and_narrows_the_interval);
    tcase_add_test(tests, two_steps_tell_traffic_from_compute);
    tcase_add_loop_test(tests, the_measured_step_itself_is_reproduced, 0, 3);
    tcase_add_test(tests, another_system_learns_less);
    tcase_add_test(tests, impossible_steps_are_refused);
    return suite;
}
