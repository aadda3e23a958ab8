/* flitwise plan --measured, as a user types it. */
#include "command.h"

#define MODEL  "../../../examples/plan/llama3.1-8b.json"
#define JOB    "plan --system dgx-h100 --model " MODEL " --gpus 8 --global-batch 64 --seq 8192 "
#define LAYOUT "--tp 2 --pp 1 --cp 1 --zero 1 --micro-batch 1 --recompute none "

static double first(const char *arguments, const char *input, const char *key)
{
    return json_number_at(element(json_of(arguments, input), "layouts", 0), key);
}

/* The same step: in full, with the flags standing in, in other units, and as a spreadsheet saves
 * it. */
static const char *const files[] = {
    "system,model,gpus,global_batch,seq,tp,step_s\ndgx-h100," MODEL ",8,64,8192,2,9.5\n",
    "step_s\n9.5\n",
    "tp,step_s,note\n2,9500 ms,mine\n1,,out of memory\n",
    "\xEF\xBB\xBFtp;step_s\r\n2;9,5\r\n",
};

START_TEST(the_measured_layout_gets_its_measured_time)
{
    double step_s = first(JOB LAYOUT "--measured -", files[_i], "step_s");
    ck_assert_double_eq_tol(step_s / 9.5, 1, 0.01);
    ck_assert_double_gt(step_s / first(JOB LAYOUT, NULL, "step_s"), 1.1);
}
END_TEST

START_TEST(it_says_what_moved)
{
    const char *page = output_of(JOB "--measured -", files[0]);
    ASSERT_SAYS(page, "The measured steps change the time of compute by +");
    ASSERT_SAYS(page, "Evidence: measured");
    page = output_of("plan --system dgx-h100 --model " MODEL
                     " --gpus 8,16 --global-batch 64 --seq 8192 --measured -",
                     files[0]);
    ASSERT_SAYS(page, "The measured steps change the time of compute by +");
    ck_assert_double_gt(first(JOB "--measured -", files[0], "compute_correction"), 1.1);
}
END_TEST

START_TEST(a_column_that_is_not_read_is_named)
{
    ASSERT_SAYS(run_flitwise(JOB "--measured -", "tp,batch_per_gpu,step_s\n2,4,9.5\n")->err,
                "are ignored: 'batch_per_gpu'");
}
END_TEST

static const char *const refusals[][2] = {
    {"tp,step_s\n2,9.5\n2,0.5\n", ":3: a step of 0.5 s is impossibly quick"},
    {"tp,step_s\n2,9500\n", "is it in seconds?"},
    {"tp,step_s\n3,9.5\n", ":2: the 32 attention heads are not divisible by tp 3"},
    {"tp,step_s\n2,quick\n", ":2: step_s"},
    {"system,step_s\nnone,9.5\n", ":2: "},
    {"tp,time\n2,9.5\n", "no row has step_s"},
};

START_TEST(a_bad_row_is_named)
{
    const command_result *result = run_flitwise(JOB "--measured -", refusals[_i][0]);
    ck_assert_int_eq(result->status, 2);
    ASSERT_SAYS(result->err, refusals[_i][1]);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("plan --measured", &tests);
    tcase_add_loop_test(tests, the_measured_layout_gets_its_measured_time, 0, COUNT_OF(files));
    tcase_add_test(tests, it_says_what_moved);
    tcase_add_loop_test(tests, a_bad_row_is_named, 0, COUNT_OF(refusals));
    tcase_add_test(tests, a_column_that_is_not_read_is_named);
    return suite;
}
