/* predict --batch. */
#include "command.h"

#define BATCH "predict --batch - "

START_TEST(csv_is_the_input_and_three_columns)
{
    model_prediction answer =
        library_prediction("dgx-h100", query_of(MODEL_ALL_GATHER, 16, 1 << 20), NULL);
    char expected[256];
    snprintf(expected, sizeof expected,
             "Label,System,OP,ranks,nodes,bytes,predicted_us,low_us,high_us\n"
             "\"a, b\",dgx-h100,AllGather,16,,1MiB,%.12g,%.12g,%.12g\n",
             answer.time_s * 1e6, answer.low_s * 1e6, answer.high_s * 1e6);
    const char *input = "Label;System;OP;ranks;nodes;bytes\r\na, b;dgx-h100;AllGather;16;;1MiB\r\n";
    ck_assert_str_eq(output_of(BATCH "--format csv", input), expected);
    ck_assert_str_eq(output_of(BATCH "--format csv", expected), expected);
}
END_TEST

START_TEST(the_flag_overrides_the_system_column)
{
    const json_t *row =
        element(json_of(BATCH "--system dgx-a100", "system,op,ranks,bytes\nnonesuch,reduce,8,1K\n"),
                "predictions", 0);
    ck_assert_str_eq(json_text_at(row, "system"), "dgx-a100");
    ck_assert_int_eq(json_int_at(row, "bytes"), 1024);
    ASSERT_CLOSE(json_number_at(row, "predicted_us"),
                 library_prediction("dgx-a100", query_of(MODEL_REDUCE, 8, 1024), NULL).time_s *
                     1e6);
}
END_TEST

START_TEST(a_row_that_cannot_be_predicted_stays_empty)
{
    const command_result *result =
        run_flitwise(BATCH "--format csv", "system,op,ranks,bytes\n"
                                           "dgx-h10O,reduce,8,8\n,reduce,8,8\n"
                                           "dgx-h10O,reduce,8,16\ndgx-h100,reduce,8,8\n");
    ck_assert_int_eq(result->status, 2);
    ASSERT_SAYS(result->out, "\ndgx-h10O,reduce,8,16,,,\ndgx-h100,reduce,8,8,");
    ASSERT_SAYS(result->err, "standard input:2: ");
    ASSERT_SAYS(result->err, "(2 rows not predicted)");
    ASSERT_SAYS(result->err, "standard input:3: no system is named");
}
END_TEST

START_TEST(a_malformed_row_leaves_no_valid_json)
{
    const command_result *result = run_flitwise(BATCH "--system dgx-h100 --format json",
                                                "op,ranks,bytes\nreduce,8,8\nreduce,eight,8\n");
    ck_assert_int_eq(result->status, 2);
    ASSERT_SAYS(result->err, "standard input:3: ranks: ");
    ck_assert_ptr_null(json_loads(result->out, 0, NULL));
}
END_TEST

START_TEST(a_malformed_setting_is_refused_before_any_output)
{
    const command_result *result = run_flitwise(BATCH "--set nics --format csv",
                                                "system,op,ranks,bytes\ndgx-h100,reduce,8,8\n");
    ck_assert_int_eq(result->status, 2);
    ASSERT_SAYS(result->err, "'nics' is not NAME=VALUE");
    ck_assert_str_eq(result->out, "");
}
END_TEST

START_TEST(a_long_table_repeats_its_heading_and_loses_no_row)
{
    char input[16 * 1024] = "op,ranks,bytes\n";
    size_t length = strlen(input);
    for (int row = 0; row < 1001; row++)
        length += (size_t)snprintf(input + length, sizeof input - length, "reduce,8,8\n");
    const char *output = output_of(BATCH "--system dgx-h100", input);
    int rows = 0;
    for (const char *found = output; (found = strstr(found, "\nreduce")); found++)
        rows++;
    ck_assert_int_eq(rows, 1001);
    ASSERT_SAYS(output, "\n\nop ");
}
END_TEST

START_TEST(text_stays_text)
{
    const char *input = "op,ranks,bytes,x,x,,y\nreduce,8,8,=A1,007,-5,\"\033[0m\"\"\"\n";
    const char *csv = output_of(BATCH "--system dgx-h100 --format csv", input);
    ASSERT_SAYS(csv, ",\"'=A1\",007,-5,");
    const json_t *row = element(json_of(BATCH "--system dgx-h100", input), "predictions", 0);
    ck_assert_str_eq(json_text_at(row, "x"), "=A1");
    ck_assert_str_eq(json_text_at(row, "column_5"), "007");
    ck_assert_str_eq(json_text_at(row, "y"), "\033[0m\"");
    ck_assert_ptr_null(strchr(output_of(BATCH "--system dgx-h100", input), '\033'));
}
END_TEST

START_TEST(a_misspelt_column_is_pointed_out)
{
    const command_result *result =
        run_flitwise(BATCH "--system dgx-h100", "op,ranks,bytes,algoritm\nreduce,8,8,ring\n");
    ASSERT_SAYS(result->err, "'algoritm' is not read; did you mean 'algorithm'?");
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("batch", &tests);
    tcase_add_test(tests, csv_is_the_input_and_three_columns);
    tcase_add_test(tests, the_flag_overrides_the_system_column);
    tcase_add_test(tests, a_row_that_cannot_be_predicted_stays_empty);
    tcase_add_test(tests, a_malformed_row_leaves_no_valid_json);
    tcase_add_test(tests, a_malformed_setting_is_refused_before_any_output);
    tcase_add_test(tests, a_long_table_repeats_its_heading_and_loses_no_row);
    tcase_add_test(tests, text_stays_text);
    tcase_add_test(tests, a_misspelt_column_is_pointed_out);
    return suite;
}
