/* validate, on timings planted at known distances from the predictions. */
#include "command.h"

#define UNPREDICTABLE                                                                              \
    "a,nonesuch,reduce,8,8,1\na,nonesuch,reduce,8,16,1\n"                                          \
    "a,dgx-h100,reduce,8,8,1,mpi\na,dgx-h100,p2p,2,8,1,,stream\n"

/* One run whose errors are 30% when small, 20% in the middle and 10% when large. */
static const char *planted(const char *more_rows)
{
    static char text[1024];
    FILE *out = must_have(fmemopen(text, sizeof text, "w"));
    fputs("run,system,op,ranks,bytes,time_us,layer,mode\n", out);
    for (int band = 0; band < 3; band++) {
        int bytes = 1 << (10 * (band + 1));
        double time_s =
            library_prediction("dgx-h100", query_of(MODEL_REDUCE, 8, bytes), NULL).time_s;
        fprintf(out, "a,dgx-h100,reduce,8,%d,%.15g,nccl,\n", bytes,
                time_s * 1e6 / (1.3 - 0.1 * band));
    }
    fputs(more_rows, out);
    fclose(out);
    return text;
}

START_TEST(errors_are_reported_by_each_grouping)
{
    const json_t *report = json_of("validate -", planted(""));
    ASSERT_CLOSE(json_number_at(json_object_get(report, "overall"), "mean_error_fraction"), 0.2);
    ASSERT_CLOSE(json_number_at(element(report, "by_run", 0), "small_error_fraction"), 0.3);
    ASSERT_CLOSE(json_number_at(element(report, "by_band", 2), "mean_error_fraction"), 0.1);
    ck_assert_str_eq(json_text_at(element(report, "by_system", 0), "name"), "dgx-h100");
    ck_assert_str_eq(json_text_at(element(report, "by_op", 0), "name"), "reduce");
    const char *page = output_of("validate -", planted(""));
    ASSERT_SAYS(page, "Mean error 20.0%, on 3 timings");
    const char *csv = output_of("validate - --by op --format csv", planted(""));
    ASSERT_SAYS(csv, "grouping,name,runs,timings,mean_error_fraction,small_error_fraction,"
                     "middle_error_fraction,large_error_fraction,bias_fraction,"
                     "worst_error_fraction,coverage_fraction,median_high_over_low\n"
                     "overall,all,1,3,0.2,0.3,0.2,0.1,0.2,0.3,");
    ck_assert_ptr_null(strstr(csv, "\nrun,"));
}
END_TEST

START_TEST(unpredicted_rows_are_listed_and_left_out)
{
    const json_t *report = json_of("validate -", planted(UNPREDICTABLE));
    ASSERT_CLOSE(json_number_at(json_object_get(report, "overall"), "mean_error_fraction"), 0.2);
    ck_assert_int_eq(json_int_at(report, "unpredicted_rows"), 4);
    ck_assert_int_eq(json_int_at(element(report, "unpredicted", 0), "rows"), 2);
    ck_assert_int_eq(json_int_at(element(report, "unpredicted", 0), "line"), 5);
    ASSERT_SAYS(json_text_at(element(report, "unpredicted", 1), "cause"), "mpi");
    ASSERT_SAYS(json_text_at(element(report, "unpredicted", 2), "cause"), "stream");
}
END_TEST

START_TEST(a_local_copy_on_one_rank_is_not_scored)
{
    const json_t *report = json_of("validate -", planted("a,dgx-h100,reduce,1,1G,650\n"));
    ASSERT_CLOSE(json_number_at(json_object_get(report, "overall"), "mean_error_fraction"), 0.2);
    ASSERT_SAYS(json_text_at(element(report, "unpredicted", 0), "cause"), "one rank");
}
END_TEST

START_TEST(system_and_set_apply_to_every_file)
{
    const json_t *report = json_of(
        "validate - timings.csv --system cluster.yaml --set nvlink.link.rate=1GB/s", planted(""));
    ck_assert_int_eq(json_int_at(element(report, "by_system", 0), "timings"), 7);
    ck_assert_str_eq(json_text_at(element(report, "by_system", 0), "name"), "cluster.yaml");
    ck_assert_double_gt(json_number_at(element(report, "by_run", 0), "large_error_fraction"), 5);
}
END_TEST

START_TEST(names_typed_two_ways_do_not_pass_unseen)
{
    const json_t *report = json_of("validate -", planted("a,DGX_H100,reduce,8,8,1\n"));
    ck_assert_int_eq(json_int_at(element(report, "by_system", 0), "timings"), 4);
    const command_result *result =
        run_flitwise("validate -", planted("A.,dgx-h100,reduce,8,8,1\n"));
    ASSERT_SAYS(result->err, "'a' and 'A.' are scored as different runs");
}
END_TEST

static const struct {
    const char *arguments;
    const char *more_rows;
    int status;
} gates[] = {
    {"validate - --max-error 21% --max-large-error 0.11 --require-all", "", 0},
    {"validate - --max-error 19%", "", 1},
    {"validate - --max-large-error 9%", "", 1},
    {"validate - --max-many-nodes-error 99%", "", 1}, /* no row gives its nodes */
    {"validate - --max-error 21%", UNPREDICTABLE, 0},
    {"validate - --require-all", UNPREDICTABLE, 1},
};

START_TEST(the_gate_sets_the_status)
{
    const command_result *result = run_flitwise(gates[_i].arguments, planted(gates[_i].more_rows));
    ck_assert_int_eq(result->status, gates[_i].status);
    ASSERT_SAYS(result->out, "Mean error");
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("validate", &tests);
    tcase_add_test(tests, errors_are_reported_by_each_grouping);
    tcase_add_test(tests, unpredicted_rows_are_listed_and_left_out);
    tcase_add_test(tests, a_local_copy_on_one_rank_is_not_scored);
    tcase_add_test(tests, system_and_set_apply_to_every_file);
    tcase_add_test(tests, names_typed_two_ways_do_not_pass_unseen);
    tcase_add_loop_test(tests, the_gate_sets_the_status, 0, COUNT_OF(gates));
    return suite;
}
