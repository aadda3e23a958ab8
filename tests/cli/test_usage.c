/* Help, and command lines that are wrong. */
#include "command.h"

#define ON_H100 "predict --system dgx-h100 --op all_reduce "
#define EIGHT   ON_H100 "--ranks 8 "

static const char *const helps[][2] = {
    {"--help", "validate"},
    {"--version", "flitwise " MODEL_VERSION "\n"},
    {"list --help", "Usage: flitwise list"},
    {"show -h", "--kind"},
    {"predict -h", "--hidden"},
    {"help predict", "--ranks-per-domain"},
    {"validate --help", "--max-error"},
};

START_TEST(help_goes_to_standard_output)
{
    const char *out = output_of(helps[_i][0], NULL);
    ASSERT_SAYS(out, helps[_i][1]);
}
END_TEST

static const char *const mistakes[][2] = {
    {"", "Usage:"},
    {"predcit", "did you mean 'predict'?"},
    {"list lnks", "did you mean 'links'?"},
    {"list --format jsno", "did you mean 'json'?"},
    {"list >/dev/full", "cannot write the output"},
    {"show", "needs a name"},
    {"show nvlnk4", "did you mean 'nvlink4'?"},
    {"show absent.yaml", "absent.yaml"},
    {"show misspelt.yaml", "misspelt.yaml:3"},
    {"show nvlink4 --set lanes=4", "--set changes systems"},
    {"predict --op all_reduce --ranks 8", "predict needs --system"},
    {"predict --system dgx-h100 --ranks 8", "--op is required"},
    {"predict --system dgx-h10O --op all_reduce --ranks 8", "dgx-h100"},
    {"predict --system dgx-h100 --op allreduse --ranks 8", "all_reduce"},
    {ON_H100, "--ranks is required"},
    {ON_H100 "--ranks", "--ranks needs a value"},
    {ON_H100 "--ranks --bytes 8", "--ranks needs a value"},
    {ON_H100 "--ranks 0", "--ranks: '0'"},
    {ON_H100 "--ranks -4", "--ranks: '-4'"},
    {ON_H100 "--ranks 4294967304", "--ranks: "},
    {ON_H100 "--ranks 64 --nodes 2", "dgx-h100 cannot run all_reduce on 64 ranks over 2 nodes"},
    {ON_H100 "--mesh dp=4,tp=8", "--mesh and --dimension go together"},
    {ON_H100 "--mesh dp=4,tp=8 --dimension ep", "unknown dimension 'ep'"},
    {ON_H100 "--mesh dp=4,dp=8 --dimension dp", "'dp' is named twice"},
    {ON_H100 "--mesh 4x8 --dimension dp", "not NAME=LENGTH"},
    {ON_H100 "--mesh dp=4,tp=8 --dimension dp --ranks 4", "leave out --ranks"},
    {ON_H100 "--ranks 1,024", "may be one count or two"},
    {ON_H100 "--ranks 16,384", "may be one count or two"},
    {ON_H100 "--ranks 16 --nodes 2,4", "use --batch"},
    {ON_H100 "--rank-list 0,1,1", "accelerator 1 is in it twice"},
    {ON_H100 "--rank-list 3-1", "cannot read '3-1'"},
    {ON_H100 "--rank-list 0-2000000000", "more than"},
    {EIGHT "--rank-list 0-3", "--rank-list has 4 ranks, but the group has 8"},
    {EIGHT "--ranks 16", "--ranks is given twice"},
    {EIGHT "--algoritm ring", "did you mean '--algorithm'?"},
    {EIGHT "--size 1GiB", "did you mean '--bytes'?"},
    {EIGHT "--explain=yes", "--explain takes no value"},
    {EIGHT "--bytes 1 GB", "unexpected argument 'GB'"},
    {EIGHT "--bytes 0", "--bytes: "},
    {EIGHT "--bytes nan", "--bytes: "},
    {EIGHT "--bytes 1.5", "whole number of bytes"},
    {EIGHT "--bytes 1e400", "--bytes: "},
    {EIGHT "--bytes 1GiBB", "GiB"},
    {EIGHT "--bytes 8 --max-bytes 1G", "one size"},
    {EIGHT "--min-bytes 2K --max-bytes 1K", "is above --max-bytes"},
    {EIGHT "--step-factor 1", "--step-factor: "},
    {EIGHT "--explain", "needs one size"},
    {EIGHT "--bytes 8 --explain --format csv", "does not fit in CSV"},
    {EIGHT "--source 1", "go together"},
    {EIGHT "--source 0 --destination 0", "the same rank"},
    {EIGHT "--slice 4x0", "not a shape"},
    {EIGHT "--axes w", "not a set of axes"},
    {EIGHT "--set per_node", "not NAME=VALUE"},
    {EIGHT "--set network.oversubscripton=2", "oversubscription"},
    {EIGHT "--set network.link.rate=400", "unit"},
    {"predict --system amd-mi300x --op all_reduce --ranks 8 --algorithm nvls", "nvls"},
    {"predict --batch queries.csv --ranks 8", "--ranks does not go with --batch"},
    {"predict --batch absent.csv", "absent.csv: "},
    {"validate", "needs a CSV file"},
    {"validate .", "directory"},
    {"validate timings.csv --system nonesuch", "nonesuch"},
    {"validate timings.csv --set nonesuch=1", "no row could be predicted"},
    {"validate timings.csv --by sytem", "did you mean 'system'?"},
    {"validate timings.csv --max-error 9", "ambiguous"},
};

START_TEST(a_mistake_exits_with_2_and_names_its_cause)
{
    const command_result *result = run_flitwise(mistakes[_i][0], NULL);
    ASSERT_SAYS(result->err, mistakes[_i][1]);
    ck_assert_int_eq(result->status, 2);
    ck_assert_str_eq(result->out, "");
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("usage", &tests);
    tcase_add_loop_test(tests, help_goes_to_standard_output, 0, COUNT_OF(helps));
    tcase_add_loop_test(tests, a_mistake_exits_with_2_and_names_its_cause, 0, COUNT_OF(mistakes));
    return suite;
}
