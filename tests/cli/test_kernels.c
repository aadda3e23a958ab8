/* Kernels, dispatch and combine in `predict` and `validate`. */
#include "command.h"

#include <stdio.h>

#define ALL_REDUCE "predict --system dgx-h100 --op all_reduce --launch graph "
#define DISPATCH                                                                                   \
    "predict --system dgx-h100 --op dispatch --ranks 64 --hidden 7168 --experts 256 --top-k 8 "    \
    "--datatype fp8 "
#define EXPERTS_HEADER "run,system,kernel,op,ranks,tokens,hidden,experts,top_k,max_nodes,datatype"

static double dispatch_us(model_kernel kernel, int tokens)
{
    model_query query = query_of(MODEL_DISPATCH, 64, 0);
    query.kernel = kernel;
    query.tokens = tokens;
    query.hidden = 7168;
    query.experts = 256;
    query.top_k = 8;
    query.datatype = MODEL_DATATYPE_FP8;
    return 1e6 * library_prediction("dgx-h100", query, NULL).time_s;
}

static double number(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

START_TEST(the_output_says_which_kernel_ran_and_why)
{
    ASSERT_SAYS(output_of(ALL_REDUCE "--ranks 8 --bytes 8K --kernel push", ""),
                "Kernel      push\n  Algorithm   one_shot\n");
    ASSERT_SAYS(output_of(ALL_REDUCE "--ranks 8 --bytes 8G --kernel push", ""),
                "library, which is quicker than push");
    ASSERT_SAYS(output_of(ALL_REDUCE "--ranks 16 --bytes 8K --kernel pull", ""),
                "library, since pull cannot run: it needs all ranks in one scale-up domain");
    json_t *row =
        element(json_of(ALL_REDUCE "--ranks 16 --bytes 8K --kernel pull", ""), "predictions", 0);
    ck_assert_str_eq(json_text_at(row, "kernel"), "pull");
    ck_assert_str_eq(json_text_at(row, "kernel_ran"), "library");
}
END_TEST

START_TEST(a_crossover_is_the_first_size_that_a_kernel_wins)
{
    json_t *all =
        json_of(DISPATCH "--tokens 8 --kernel low_latency --kernel library,throughput", "");
    json_t *throughput = element(all, "predictions", 2);
    ASSERT_CLOSE(number(throughput, "predicted_us"), dispatch_us(MODEL_KERNEL_THROUGHPUT, 8));
    ck_assert_str_eq(json_text_at(element(throughput, "crossovers", 0), "kernel"), "low_latency");
    int tokens = (int)(number(throughput, "wins_from_bytes") / (8 * 7392));
    ck_assert(dispatch_us(MODEL_KERNEL_THROUGHPUT, tokens) <
              dispatch_us(MODEL_KERNEL_LOW_LATENCY, tokens));
    ck_assert(dispatch_us(MODEL_KERNEL_THROUGHPUT, tokens - 1) >
              dispatch_us(MODEL_KERNEL_LOW_LATENCY, tokens - 1));
    char line[128];
    snprintf(line, sizeof line, "low_latency from 1 token, throughput from %d tokens\n", tokens);
    ASSERT_SAYS(output_of(DISPATCH "--kernel throughput,low_latency", ""), line);
}
END_TEST

START_TEST(the_steps_of_an_explanation_end_at_the_bus_bandwidth)
{
    static const char *const questions[] = {
        ALL_REDUCE "--ranks 8 --bytes 1M --kernel pull --explain",
        DISPATCH "--tokens 4096 --max-nodes 4 --kernel throughput --explain",
        DISPATCH "--tokens 16 --kernel low_latency --explain --set network.link=efa-v2"};
    json_t *row = element(json_of(questions[_i], ""), "predictions", 0);
    size_t steps = json_array_size(json_object_get(row, "rate_steps"));
    ASSERT_CLOSE(number(element(row, "rate_steps", steps - 1), "rate_bytes_per_s"),
                 number(row, "bus_bandwidth_bytes_per_s"));
}
END_TEST

static const struct {
    const char *arguments;
    const char *cause;
} mistakes[] = {
    {DISPATCH "--tokens 8 --bytes 1M", "both give the size"},
    {DISPATCH "--explain", "give --tokens"},
    {DISPATCH "--kernel pull", "do only all_reduce"},
    {DISPATCH "--kernel throughput,Throughput", "given twice"},
    {DISPATCH "--kernel thruput", "throughput"},
    {ALL_REDUCE "--ranks 8 --tokens 8", "are for dispatch and combine"},
    {"predict --system dgx-h100 --op dispatch --ranks 8 --tokens 8", "need hidden"},
    {"predict --batch - --kernel pull", "does not go with --batch"},
};

START_TEST(a_mistake_is_named)
{
    const command_result *result = run_flitwise(mistakes[_i].arguments, "");
    ck_assert_int_eq(result->status, 2);
    ASSERT_SAYS(result->err, mistakes[_i].cause);
}
END_TEST

START_TEST(a_batch_row_needs_no_bytes_and_a_bad_one_keeps_its_place)
{
    const char *rows = EXPERTS_HEADER "\na,dgx-h100,low_latency,dispatch,64,128,7168,256,8,,fp8\n";
    json_t *row = element(json_of("predict --batch -", rows), "predictions", 0);
    ASSERT_CLOSE(number(row, "predicted_us"), dispatch_us(MODEL_KERNEL_LOW_LATENCY, 128));
    ASSERT_CLOSE(number(row, "tokens"), 128);
    const command_result *result = run_flitwise("predict --batch - --format csv", EXPERTS_HEADER
                                                "\na,dgx-h100,,combine,64,128,,256,8,,\n");
    ASSERT_SAYS(result->out, "256,8,,,,,\n");
    ASSERT_SAYS(result->err, "need hidden");
}
END_TEST

START_TEST(a_users_own_columns_of_the_same_names_pass_through)
{
    const command_result *result = run_flitwise(
        "predict --batch - --system dgx-h100 --format csv",
        "op,ranks,bytes,kernel,tokens,hidden\nall_reduce,8,1024,ncclDevKernel,4096,no\n");
    char line[128];
    snprintf(line, sizeof line, "1024,ncclDevKernel,4096,no,%.12g,",
             1e6 *
                 library_prediction("dgx-h100", query_of(MODEL_ALL_REDUCE, 8, 1024), NULL).time_s);
    ck_assert_int_eq(result->status, 0);
    ASSERT_SAYS(result->out, line);
    ASSERT_SAYS(result->err, "cells like this are ignored");
}
END_TEST

/* The second run has three timings, but only one of the low-latency kernel. */
START_TEST(validate_scores_each_kernel_on_runs_with_three_timings_of_it)
{
    static const struct {
        const char *run;
        model_kernel kernel;
        double predicted_over_measured;
    } timings[] = {{"a", MODEL_KERNEL_LOW_LATENCY, 1.1}, {"a", MODEL_KERNEL_LOW_LATENCY, 1.2},
                   {"a", MODEL_KERNEL_LOW_LATENCY, 0.7}, {"b", MODEL_KERNEL_LOW_LATENCY, 3},
                   {"b", MODEL_KERNEL_THROUGHPUT, 1},    {"b", MODEL_KERNEL_THROUGHPUT, 1}};
    char rows[1024] = EXPERTS_HEADER ",time_us\n";
    for (size_t i = 0; i < COUNT_OF(timings); i++)
        snprintf(rows + strlen(rows), sizeof rows - strlen(rows),
                 "%s,dgx-h100,%s,dispatch,64,32,7168,256,8,,fp8,%.12g\n", timings[i].run,
                 model_word(MODEL_WORDS_KERNEL, (int)timings[i].kernel),
                 dispatch_us(timings[i].kernel, 32) / timings[i].predicted_over_measured);
    json_t *scored = element(json_of("validate -", rows), "by_kernel", 1);
    ck_assert_str_eq(json_text_at(scored, "name"), "low_latency");
    ASSERT_CLOSE(number(scored, "mean_error_fraction"), 0.2);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_with_case("kernels", &tests);
    tcase_add_test(tests, the_output_says_which_kernel_ran_and_why);
    tcase_add_test(tests, a_crossover_is_the_first_size_that_a_kernel_wins);
    tcase_add_loop_test(tests, the_steps_of_an_explanation_end_at_the_bus_bandwidth, 0, 3);
    tcase_add_loop_test(tests, a_mistake_is_named, 0, COUNT_OF(mistakes));
    tcase_add_test(tests, a_batch_row_needs_no_bytes_and_a_bad_one_keeps_its_place);
    tcase_add_test(tests, a_users_own_columns_of_the_same_names_pass_through);
    tcase_add_test(tests, validate_scores_each_kernel_on_runs_with_three_timings_of_it);
    return suite;
}
