/* `calibrate fit` and `calibrate refit` on timings of kernels. */
#include "calibrate/synthetic.h"

#include <stdlib.h>
#include <sys/stat.h>

#define HEADER "run,system,kernel,op,ranks,bytes,tokens,hidden,experts,top_k,time_us\n"

static const char SLOWER[] = "extends: dgx-h100\n"
                             "kernels.push: {one_shot.steps: 6, efficiency: 0.6}\n"
                             "kernels.low_latency: {efficiency: 0.4, network_efficiency: 0.6}\n";

static model_query all_reduce(model_kernel kernel, int ranks, int64_t bytes)
{
    return (model_query){sizeof(model_query), MODEL_ALL_REDUCE, ranks, bytes, .kernel = kernel};
}

static model_query dispatch(int ranks, int tokens)
{
    return (model_query){
        sizeof(model_query), MODEL_DISPATCH, ranks,          .kernel = MODEL_KERNEL_LOW_LATENCY,
        .tokens = tokens,    .hidden = 4096, .experts = 128, .top_k = 8};
}

/* Two sweeps of each kernel on the slower system, and one timing where the engine fell back. */
static void write_timings(const char *system)
{
    model_system *truth = NULL;
    ck_assert_int_eq(model_system_open_text(SLOWER, strlen(SLOWER), &truth, NULL), MODEL_OK);
    const char *rows = text_printf(HEADER "a,%s,library,all_reduce,8,1GiB,,,,,4100\n", system);
    for (int i = 0; i < 24; i++) {
        model_query push = all_reduce(MODEL_KERNEL_PUSH, i < 12 ? 2 : 4, 2048 << i % 12);
        model_query tokens = dispatch(i < 12 ? 8 : 32, 1 << i % 12);
        model_prediction first = MODEL_PREDICTION_INIT;
        model_prediction second = MODEL_PREDICTION_INIT;
        ck_assert(!model_predict(truth, &push, &first) && !model_predict(truth, &tokens, &second));
        rows = text_printf("%sa,%s,push,all_reduce,%d,%d,,,,,%.3f\nb,%s,low_latency,dispatch,%d,,%"
                           "d,4096,128,8,%.3f\n",
                           rows, system, push.ranks, (int)push.bytes, 1e6 * first.time_s, system,
                           tokens.ranks, tokens.tokens, 1e6 * second.time_s);
    }
    write_text("t.csv", rows);
    model_system_close(truth);
}

static void assert_predicts_the_slower_system(const char *system, double share)
{
    const model_query unseen[] = {all_reduce(MODEL_KERNEL_PUSH, 3, 5000),
                                  all_reduce(MODEL_KERNEL_PUSH, 2, 3000000), dispatch(8, 300),
                                  dispatch(16, 300)};
    for (size_t i = 0; i < sizeof unseen / sizeof *unseen; i++)
        ASSERT_WITHIN(prediction_for(system, unseen[i]).time_s,
                      prediction_for(SLOWER, unseen[i]).time_s, share);
}

START_TEST(a_calibration_moves_only_the_kernels_that_were_timed)
{
    write_timings("");
    write_text("t.csv",
               replaced(read_text("t.csv"), "a,,library,all_reduce,8,1GiB,,,,,4100\n", ""));
    expect_status(0, "fit --base dgx-h100 --output fitted.yaml t.csv");
    assert_predicts_the_slower_system("fitted.yaml", 0.03);
    ck_assert_int_eq(prediction_for("fitted.yaml", dispatch(32, 100)).evidence,
                     MODEL_EVIDENCE_MEASURED);
    ck_assert_int_eq(prediction_for("fitted.yaml", dispatch(256, 100)).evidence,
                     MODEL_EVIDENCE_EXTRAPOLATED);
    for (int kernel = MODEL_KERNEL_LIBRARY; kernel <= MODEL_KERNEL_PULL; kernel++) {
        model_query query = all_reduce(kernel, 8, 1 << 20);
        ASSERT_WITHIN(prediction_for("fitted.yaml", query).time_s,
                      prediction_for("dgx-h100", query).time_s, 1e-9);
    }
}
END_TEST

static const char LIBRARY[] = "extends: nccl-hopper\nlaunch: {value: 3.74 us, standing: fitted}\n";

static void write_database(void)
{
    ck_assert(!mkdir("db", 0700) && !mkdir("db/kernels", 0700) && !mkdir("db/systems", 0700) &&
              !mkdir("db/libraries", 0700));
    write_text("db/libraries/own.yaml", LIBRARY);
    write_text("db/systems/box.yaml", "extends: dgx-h100\nlibrary: own\n");
    write_text("db/kernels/push.yaml",
               "extends: push\nstanding: fitted\none_shot.steps: 3\nefficiency: 0.9\n");
    write_text(
        "db/kernels/low_latency.yaml",
        "extends: low_latency\nstanding: fitted\nefficiency: 0.7\nnetwork_efficiency: 0.9\n");
    write_timings("box");
}

START_TEST(a_refit_rewrites_each_kernel_and_leaves_the_library)
{
    write_database();
    ASSERT_HAS(expect_status(0, "refit --hwdb db --output copy t.csv").out, "low_latency");
    ck_assert_str_eq(read_text("copy/libraries/own.yaml"), LIBRARY);
    ck_assert_str_eq(read_text("copy/systems/box.yaml"), read_text("db/systems/box.yaml"));
    ASSERT_HAS(read_text("copy/kernels/push.yaml"),
               "box/nvlink4: all_reduce ranks=2-4 nodes=1 bytes=2KiB-4MiB\n");
    setenv("FLITWISE_PATH", "copy", 1);
    assert_predicts_the_slower_system("box", 0.03);
    unsetenv("FLITWISE_PATH");
}
END_TEST

START_TEST(one_kernel_can_be_refitted_alone)
{
    write_database();
    const char *before = read_text("db/kernels/push.yaml");
    expect_status(0, "refit --hwdb db --only kernels/low_latency t.csv");
    ck_assert_str_eq(read_text("db/kernels/push.yaml"), before);
    ASSERT_HAS(read_text("db/kernels/low_latency.yaml"), "\nefficiency: 0.40");
    assert_bad_input("refit --hwdb db --only kernels/pull t.csv", "",
                     "no timing bears on kernels/pull");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("fit_kernels");
    TCase *tests = scratch_case(suite, "fit_kernels");
    tcase_add_test(tests, a_calibration_moves_only_the_kernels_that_were_timed);
    tcase_add_test(tests, a_refit_rewrites_each_kernel_and_leaves_the_library);
    tcase_add_test(tests, one_kernel_can_be_refitted_alone);
    return suite;
}
