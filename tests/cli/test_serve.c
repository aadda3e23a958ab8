/* flitwise serve, and the scripts in examples/serve. */
#include "command.h"

#include <math.h>

#define LLAMA   "../../../examples/plan/llama3.1-70b.json"
#define SERVE   "serve --system dgx-h100 --model " LLAMA " --input-tokens 1000 --output-tokens 500 "
#define ONE     SERVE "--gpus 4 --tp 4 --concurrency 16 "
#define COLUMNS "system,model,gpus,input_tokens,output_tokens,concurrency,"
#define ROW     "dgx-h100," LLAMA ",4,1000,500,16,"

static double best(const char *arguments, const char *input, const char *key)
{
    return json_number_at(element(json_of(arguments, input), "layouts", 0), key);
}

static const char *const outputs[][2] = {
    {SERVE "--gpus 8 --max-tpot 30ms --price 2", "1M tokens"},
    {SERVE "--gpus 8 --tp 8", "vllm serve \"$MODEL\" --tensor-parallel-size 8"},
    {SERVE "--gpus 1", "does not fit: it needs 6"},
    {SERVE "--gpus 8 --max-tpot 1ms", "No layout meets the targets. The nearest miss has a TPOT"},
    {SERVE "--gpus 8 --max-tpot 1s --max-ttft 1ms", "over the target of 1 ms"},
    {SERVE "--gpus 8 --max-ttft 1ms", "has a TTFT"},
    {SERVE "--gpus 6 --tp 6", "vllm would refuse this layout: tp must divide the attention heads"},
    {SERVE "--gpus 4 --tp 4 --concurrency 2000", "wait for room in the cache"},
    {SERVE "--gpus 16", "extrapolated"},
    {SERVE "--gpus 16 --pools separate --explain", "send a request's cache"},
    {SERVE "--gpus 16 --pools separate --engine sglang", "--disaggregation-mode prefill"},
    {ONE "--what-if nvlink.links=9", "Side by side"},
    {ONE "--format csv", "system,rank,tp,pp,ep,attention_dp,replicas"},
};

START_TEST(the_output_says_what_a_user_needs)
{
    ASSERT_SAYS(output_of(outputs[_i][0], NULL), outputs[_i][1]);
}
END_TEST

static const char *const refusals[][3] = {
    {SERVE, NULL, "serve needs --gpus"},
    {ONE "--max-tpot 50", NULL, "--max-tpot"},
    {ONE "--engine tgi", NULL, "vllm, sglang"},
    {ONE "--measured -", COLUMNS "tpot_ms\n" ROW "\n", "no row has"},
    {ONE "--measured -", COLUMNS "tpot_ms\n" ROW "0.015\n", ":2: the measured time of a token is"},
    {SERVE "--gpus 4 --measured -", "tp,tpot_ms\n4,20\n", "needs its concurrency"},
    {"serve --batch - --tp 2", "", "--tp does not go with --batch"},
};

START_TEST(a_mistake_is_named)
{
    const command_result *result = run_flitwise(refusals[_i][0], refusals[_i][1]);
    ck_assert_int_eq(result->status, 2);
    ASSERT_SAYS(result->err, refusals[_i][2]);
}
END_TEST

START_TEST(a_row_is_timed_as_its_flags_would_be)
{
    double tpot_s = best(ONE, NULL, "tpot_s");
    double rate = best(ONE, NULL, "tokens_per_s");
    const json_t *row =
        element(json_of("serve --batch -", COLUMNS "tp,tpot_ms\n" ROW ",slow\n"), "predictions", 0);
    ASSERT_CLOSE(json_number_at(row, "predicted_tpot_ms"), 1e3 * tpot_s);
    ASSERT_CLOSE(json_number_at(row, "predicted_output_tokens_per_s"), rate);
    ck_assert_str_eq(json_text_at(row, "tpot_ms"), "slow");
}
END_TEST

START_TEST(every_row_keeps_its_place)
{
    const command_result *result =
        run_flitwise("serve --batch - --format csv", COLUMNS "tp\n" ROW "1\n" ROW "8\n" ROW "3\n");
    ASSERT_SAYS(result->out, "tp,predicted_ttft_ms,predicted_tpot_ms,low_tpot_ms,high_tpot_ms,"
                             "predicted_output_tokens_per_s,fits\n");
    ASSERT_SAYS(result->out, ",false\n" ROW "8,,,,,,\n");
    ASSERT_SAYS(result->err, "takes 8 accelerators");
    ASSERT_SAYS(result->err, "tp must divide");
}
END_TEST

static const struct {
    const char *column;
    const char *key;
    double value;
    double unit;
} measures[] = {{"tpot_ms", "tpot_s", 31, 1e-3},
                {"ttft_ms", "ttft_s", 900, 1e-3},
                {"output_tokens_per_s", "tokens_per_s", 400, 1}};

START_TEST(a_measured_run_is_then_predicted)
{
    char input[256];
    snprintf(input, sizeof input, "tp,%s\n4,%g\n", measures[_i].column, measures[_i].value);
    ASSERT_CLOSE(best(ONE "--measured -", input, measures[_i].key),
                 measures[_i].value * measures[_i].unit);
}
END_TEST

START_TEST(a_measured_run_says_most_of_those_most_like_it)
{
    static const char input[] = COLUMNS "engine,weights,tpot_ms\n" ROW "vllm,bf16,40\n";
    static const char *const asked[] = {ONE, ONE "--weights fp8 ", ONE "--engine trtllm "};
    double last_scale = INFINITY;
    double last_width = 0;
    for (size_t i = 0; i < COUNT_OF(asked); i++) {
        char given[512];
        snprintf(given, sizeof given, "%s--measured -", asked[i]);
        double scale = best(given, input, "tpot_s") / best(asked[i], NULL, "tpot_s");
        double width = best(given, input, "high_tpot_s") / best(given, input, "low_tpot_s");
        ck_assert(scale > 1 && scale < last_scale && width > last_width);
        last_scale = scale;
        last_width = width;
    }
}
END_TEST

/* The script's layouts, on the first system and then on the second. Release them. */
static json_t *run_example(const char *name)
{
    char command[8192];
    snprintf(command, sizeof command, "PATH='%s':$PATH sh '%s/../serve/%s.sh' --format json",
             COMMANDS, EXAMPLES, name);
    FILE *out = popen(command, "r");
    ck_assert_ptr_nonnull(out);
    json_t *result = json_loadf(out, 0, NULL);
    ck_assert_int_eq(pclose(out), 0);
    return result;
}

static double with_tp(const json_t *result, const char *system, int tp, const char *key)
{
    const json_t *row;
    for (size_t i = 0; (row = element(result, "layouts", i)); i++)
        if (json_int_at(row, "tp") == tp && strstr(json_text_at(row, "system"), system))
            return json_number_at(row, key);
    ck_abort_msg("%s has no tp %d", system, tp);
    return 0;
}

START_TEST(more_tp_speeds_each_token_on_nvlink_but_not_on_pcie)
{
    json_t *result = run_example("tp_on_nvlink_and_pcie");
    double last_gap = 1;
    for (int tp = 2; tp <= 8; tp *= 2) {
        double gap = with_tp(result, "pcie", tp, "tpot_s") / with_tp(result, "dgx", tp, "tpot_s");
        ck_assert_double_gt(gap, last_gap);
        last_gap = gap;
    }
    ck_assert_double_lt(with_tp(result, "dgx", 8, "tpot_s"),
                        0.7 * with_tp(result, "dgx", 2, "tpot_s"));
    ck_assert_double_gt(with_tp(result, "pcie", 8, "tpot_s"), with_tp(result, "pcie", 4, "tpot_s"));
    json_decref(result);
}
END_TEST

START_TEST(wide_ep_serves_more_inside_one_nvlink_domain)
{
    json_t *result = run_example("wide_ep_on_nvl72");
    ck_assert_double_gt(with_tp(result, "nvl72", 64, "tokens_per_s"),
                        1.5 * with_tp(result, "dgx", 64, "tokens_per_s"));
    ck_assert_double_lt(with_tp(result, "nvl72", 64, "ep_traffic_s"),
                        with_tp(result, "dgx", 64, "ep_traffic_s"));
    json_decref(result);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("serve", &tests);
    tcase_add_loop_test(tests, the_output_says_what_a_user_needs, 0, COUNT_OF(outputs));
    tcase_add_loop_test(tests, a_mistake_is_named, 0, COUNT_OF(refusals));
    tcase_add_test(tests, a_row_is_timed_as_its_flags_would_be);
    tcase_add_test(tests, every_row_keeps_its_place);
    tcase_add_loop_test(tests, a_measured_run_is_then_predicted, 0, COUNT_OF(measures));
    tcase_add_test(tests, a_measured_run_says_most_of_those_most_like_it);
    tcase_add_test(tests, more_tp_speeds_each_token_on_nvlink_but_not_on_pcie);
    tcase_add_test(tests, wide_ep_serves_more_inside_one_nvlink_domain);
    return suite;
}
