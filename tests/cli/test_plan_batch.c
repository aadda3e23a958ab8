/* flitwise plan --batch. */
#include "command.h"

#define MODEL  "../../../examples/plan/llama3.1-8b.json"
#define BATCH  "plan --batch - "
#define HEADER "system,model,gpus,global_batch,seq,tp,zero,mine\n"
#define JOB    "dgx-h100," MODEL ",16,64,4096,"

static json_t *row_of(const char *arguments, const char *input, size_t index)
{
    return element(json_of(arguments, input), "predictions", index);
}

START_TEST(a_row_is_timed_as_its_flags_would_be_and_nothing_is_searched)
{
    const json_t *given = element(
        json_of("plan --system dgx-h100 --model " MODEL " --gpus 16 --global-batch 64 --seq 4096 "
                "--tp 2 --pp 1 --cp 1 --micro-batch 1 --zero 1 --recompute none",
                NULL),
        "layouts", 0);
    double step_s = json_number_at(given, "step_s");
    double memory_gib = json_number_at(given, "memory_bytes") / 0x1p30;
    const json_t *row = row_of(BATCH, HEADER JOB "2,,x\n", 0);
    ASSERT_CLOSE(json_number_at(row, "predicted_step_s"), step_s);
    ASSERT_CLOSE(json_number_at(row, "predicted_memory_gib"), memory_gib);
    ck_assert_double_lt(json_number_at(row, "low_step_s"), step_s);
    ck_assert_double_gt(json_number_at(row, "high_step_s"), step_s);
    ck_assert(json_is_true(json_object_get(row, "fits")));
    ck_assert_str_eq(json_text_at(row, "mine"), "x");
}
END_TEST

START_TEST(whole_numbers_may_have_a_decimal_point)
{
    double step_s = json_number_at(row_of(BATCH, HEADER JOB "2,3,\n", 0), "predicted_step_s");
    ASSERT_CLOSE(json_number_at(row_of(BATCH, HEADER JOB "2.0,3.0,\n", 0), "predicted_step_s"),
                 step_s);
}
END_TEST

START_TEST(a_setting_under_its_usual_other_name_draws_a_warning)
{
    ASSERT_SAYS(run_flitwise(BATCH, "gpus,global_batch,seq,mbs\n16,64,4096,2\n")->err,
                "'mbs' is not read; state the micro_batch");
}
END_TEST

START_TEST(a_row_that_does_not_fit_is_still_timed)
{
    const char *out = output_of(BATCH "--format csv", HEADER JOB "1,0,\"a, b\"\n");
    ASSERT_SAYS(out, ",mine,predicted_step_s,low_step_s,high_step_s,predicted_memory_gib,fits\n");
    ASSERT_SAYS(out, ",1,0,\"a, b\",");
    ASSERT_SAYS(out, ",false\n");
    ck_assert_ptr_null(strstr(out, ",,"));
}
END_TEST

START_TEST(its_own_output_can_be_run_again)
{
    static char first[4096];
    snprintf(first, sizeof first, "%.4000s", output_of(BATCH "--format csv", HEADER JOB "2,1,x\n"));
    ck_assert_str_eq(output_of(BATCH "--format csv", first), first);
}
END_TEST

START_TEST(a_row_that_cannot_be_predicted_keeps_its_place)
{
    const command_result *run = run_flitwise(
        BATCH "--format csv", HEADER JOB "3,1,a\ndgx-h100,absent.json,8,8,8,1,1,b\n" JOB "2,1,c\n");
    ck_assert_int_eq(run->status, 2);
    ASSERT_SAYS(run->out, ",a,,,,,\n");
    ASSERT_SAYS(run->out, ",b,,,,,\n");
    ASSERT_SAYS(run->out, ",true\n");
    ASSERT_SAYS(run->err, "standard input:2: the 32 attention heads are not divisible by tp 3");
    ASSERT_SAYS(run->err, "standard input:3: cannot read absent.json");
}
END_TEST

START_TEST(a_row_that_its_framework_would_refuse_is_timed_with_a_note)
{
    const command_result *run = run_flitwise(
        BATCH "--format csv", "system,model,gpus,global_batch,seq,pp,schedule\n" JOB "4,zb-v\n");
    ck_assert_int_eq(run->status, 0);
    ASSERT_SAYS(run->out, ",true\n");
    ASSERT_SAYS(run->err, "standard input:2: Megatron-LM does not have this schedule (1 row)");
}
END_TEST

START_TEST(a_models_path_starts_at_the_files_folder)
{
    const json_t *rows = json_object_get(
        json_of("plan --batch ../../../examples/plan/jobs.csv", NULL), "predictions");
    ck_assert_uint_eq(json_array_size(rows), 3);
    ck_assert_double_gt(json_number_at(json_array_get(rows, 2), "predicted_step_s"), 0);
}
END_TEST

START_TEST(flags_may_name_the_system_and_the_model)
{
    double step_s = json_number_at(row_of(BATCH, HEADER JOB "2,1,\n", 0), "predicted_step_s");
    const json_t *row = row_of(BATCH "--system dgx-h100 --model " MODEL,
                               "System;GPUs;Global batch;seq;tp;step_s\r\nx;16;64;4k;2;OOM\r\n", 0);
    ASSERT_CLOSE(json_number_at(row, "predicted_step_s"), step_s);
    ck_assert_str_eq(json_text_at(row, "system"), "dgx-h100");
}
END_TEST

static const struct {
    const char *arguments;
    const char *input;
    const char *message;
} refusals[] = {
    {BATCH, HEADER JOB "2,1,\n" JOB "two,1,\n", "standard input:3: tp: "},
    {BATCH, HEADER JOB "2,4,\n", "standard input:2: zero: "},
    {BATCH, HEADER "dgx-h100," MODEL ",16\n", ":2: global_batch has no value"},
    {BATCH, "system,model,gpus,seq\n", ":1: the column 'global_batch' is missing"},
    {BATCH, "gpus,global_batch,seq\n8,8,8\n", ":2: no system is named"},
    {BATCH, "system,gpus,global_batch,seq\ndgx-h100,8,8,8\n", ":2: no model is named"},
    {BATCH "--tp 2", HEADER, "--tp does not go with --batch"},
};

START_TEST(a_broken_row_names_its_line)
{
    const command_result *run = run_flitwise(refusals[_i].arguments, refusals[_i].input);
    ck_assert_int_eq(run->status, 2);
    ASSERT_SAYS(run->err, refusals[_i].message);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("plan batch", &tests);
    tcase_add_test(tests, a_row_is_timed_as_its_flags_would_be_and_nothing_is_searched);
    tcase_add_test(tests, a_row_that_does_not_fit_is_still_timed);
    tcase_add_test(tests, its_own_output_can_be_run_again);
    tcase_add_test(tests, a_row_that_cannot_be_predicted_keeps_its_place);
    tcase_add_test(tests, a_models_path_starts_at_the_files_folder);
    tcase_add_test(tests, flags_may_name_the_system_and_the_model);
    tcase_add_loop_test(tests, a_broken_row_names_its_line, 0, COUNT_OF(refusals));
    tcase_add_test(tests, a_row_that_its_framework_would_refuse_is_timed_with_a_note);
    tcase_add_test(tests, whole_numbers_may_have_a_decimal_point);
    tcase_add_test(tests, a_setting_under_its_usual_other_name_draws_a_warning);
    return suite;
}
