/* `calibrate refit` on a small database of its own. */
#include "calibrate/synthetic.h"

#include <stdlib.h>
#include <sys/stat.h>

static const char FAMILY[] = "# A comment with a \xC2\xB5, which is two bytes.\n"
                             "extends: ideal\n"
                             "standing: fitted\n"
                             "launch: {value: 5 us, prior: 5 us}   # stays\n"
                             "link_efficiency: {value: \"0.9\", prior: 0.9}\n"
                             "interval: {latency: 0.5, transfer: 0.5}\n"
                             "simple.step: {value: 1 us, standing: published}\n";

static const char *rows_of(const char *system, const char *run, const char *launch)
{
    const char *truth =
        text_printf("extends: dgx-h100\nlibrary: {extends: ./db/libraries/family.yaml, "
                    "launch: %s, link_efficiency: 0.7}",
                    launch);
    return sweep_rows(
        truth, (sweep){"all_reduce", {2, 8}, 3, 33, .noise = 0.02, .run = run, .system = system});
}

/* Two generations of one family. The first was measured by two sources, and the second by one. */
static void write_database(void)
{
    ck_assert(mkdir("db", 0700) == 0 && mkdir("db/libraries", 0700) == 0 &&
              mkdir("db/systems", 0700) == 0);
    write_text("db/libraries/family.yaml", FAMILY);
    for (int i = 1; i <= 2; i++) {
        write_text(text_printf("db/libraries/generation%d.yaml", i),
                   "extends: family\nstanding: fitted\nlaunch: 5 us\n");
        write_text(text_printf("db/systems/box%d.yaml", i),
                   text_printf("extends: dgx-h100\nlibrary: generation%d\n", i));
    }
    write_text("t.csv", text_printf(SWEEP_HEADER "%s%s%s%s", rows_of("box1", "a", "10 us"),
                                    rows_of("box1", "b", "10 us"), rows_of("box2", "c", "40 us"),
                                    rows_of("box2", "d", "40 us")));
    write_text("runs.csv", "run,source\na,x/one@1:log\nb,not recorded\nc,x/two@1:log\n"
                           "d,https://github.com/x/two/issues/7\n");
}

static double value_in(const char *folder, const char *system, const char *parameter)
{
    setenv("FLITWISE_PATH", folder, 1);
    double value = value_of(system, parameter);
    unsetenv("FLITWISE_PATH");
    return value;
}

START_TEST(values_are_rewritten_in_place_and_nothing_else)
{
    write_database();
    expect_status(0, "refit --hwdb db t.csv");
    ASSERT_WITHIN(value_in("db", "box1", "library.launch"), 10e-6, 0.03);
    ASSERT_WITHIN(value_in("db", "box2", "library.launch"), 40e-6, 0.03);
    ASSERT_WITHIN(value_in("db", "box2", "library.link_efficiency"), 0.7, 0.02);
    const char *family = read_text("db/libraries/family.yaml");
    ck_assert(strncmp(family, FAMILY, (size_t)(strstr(FAMILY, "5 us") - FAMILY)) == 0);
    ASSERT_HAS(family, " us, prior: 5 us}   # stays\nlink_efficiency: {value: 0.");
    ASSERT_HAS(family, strstr(FAMILY, ", prior: 0.9}"));
    ck_assert_ptr_null(
        strstr(family, "value: 5 us")); /* no system reads it, but its heirs pull it */

    expect_status(0, "refit --hwdb db t.csv");
    ck_assert_str_eq(read_text("db/libraries/family.yaml"), family);
}
END_TEST

START_TEST(a_source_that_is_left_out_leaves_no_trace)
{
    write_database();
    expect_status(0, "refit --hwdb db t.csv");
    expect_status(0, "refit --hwdb db --runs runs.csv --leave-out c --output copy t.csv");
    ck_assert_double_lt(value_in("copy", "box2", "library.launch"), 10e-6);
    ASSERT_WITHIN(value_in("db", "box2", "library.launch"), 40e-6, 0.03);
    assert_bad_input("refit --hwdb db --leave-out c --output copy t.csv", "", "pass --force");
    assert_bad_input("refit --hwdb db --force --output db/. t.csv", "", "is an input");
}
END_TEST

START_TEST(cross_validation_sets_an_interval_that_covers_four_in_five)
{
    write_database();
    outcome result = expect_status(0, "refit --hwdb db --cross-validate --format csv t.csv");
    const char *line = strstr(result.out, "left out,all,");
    ck_assert_ptr_nonnull(line);
    for (int column = 0; column < 8; column++)
        line = strchr(line, ',') + 1;
    ck_assert_double_eq_tol(strtod(line, NULL), 0.8, 0.01);
    ASSERT_WITHIN(value_in("db", "box1", "library.interval.latency"), 1.28 * 0.02, 0.3);
}
END_TEST

static model_evidence evidence_in(const char *folder, const char *system, model_op op)
{
    setenv("FLITWISE_PATH", folder, 1);
    model_evidence evidence = prediction_of(system, op, 4, 1 << 20).evidence;
    unsetenv("FLITWISE_PATH");
    return evidence;
}

START_TEST(each_system_gets_the_evidence_of_its_own_timings)
{
    write_database();
    write_text("db/systems/box2.yaml",
               "extends: dgx-h100\nevidence.ranks: 512\nevidence:\n  ops: [all_gather]\n"
               "library: generation2 # stays");
    write_text("db/systems/heir.yaml", "extends: box1\n");
    write_text("db/systems/stranger.yaml", "extends: dgx-a100\n");
    expect_status(0, "refit --hwdb db t.csv");
    const char *box2 = read_text("db/systems/box2.yaml");
    ASSERT_HAS(box2, "extends: dgx-h100\nlibrary: generation2 # stays\nevidence:\n");
    ASSERT_HAS(box2, "all_reduce ranks=2-8 nodes=1 bytes=8-8GiB\n");
    ck_assert(evidence_in("db", "box2", MODEL_ALL_REDUCE) == MODEL_EVIDENCE_MEASURED);
    ck_assert(evidence_in("db", "box2", MODEL_ALL_GATHER) == MODEL_EVIDENCE_EXTRAPOLATED);
    ck_assert(evidence_in("db", "heir", MODEL_ALL_REDUCE) == MODEL_EVIDENCE_EXTRAPOLATED);
    ck_assert(evidence_in("db", "stranger", MODEL_ALL_REDUCE) == MODEL_EVIDENCE_SPECIFICATION);

    expect_status(0, "refit --hwdb db t.csv");
    ck_assert_str_eq(read_text("db/systems/box2.yaml"), box2);
    expect_status(0, "refit --hwdb db --runs runs.csv --leave-out c --output copy t.csv");
    ck_assert(evidence_in("copy", "box2", MODEL_ALL_REDUCE) == MODEL_EVIDENCE_EXTRAPOLATED);
    outcome result =
        expect_status(0, "refit --hwdb db --runs runs.csv --cross-validate --format csv t.csv");
    ASSERT_HAS(result.out, "left out,evidence,extrapolated,124,");
    ASSERT_HAS(result.out, "left out,evidence,measured,124,");
}
END_TEST

START_TEST(one_entry_can_be_fitted_alone)
{
    write_database();
    expect_status(0, "refit --hwdb db --only libraries/generation2 t.csv");
    ASSERT_WITHIN(value_in("db", "box2", "library.launch"), 40e-6, 0.05);
    ASSERT_WITHIN(value_in("db", "box1", "library.launch"), 5e-6, 1e-9);
    ck_assert_str_eq(read_text("db/libraries/family.yaml"), FAMILY);
}
END_TEST

START_TEST(bad_requests_change_nothing)
{
    write_database();
    write_text("short.csv", "run,source\na,x/one\n");
    assert_bad_input("refit t.csv", "", "needs --hwdb");
    assert_bad_input("refit --hwdb nowhere t.csv", "", "no YAML file");
    assert_bad_input("refit --hwdb db --only libraries/x t.csv", "",
                     "db/libraries/x.yaml has no fitted");
    assert_bad_input("refit --hwdb db --runs short.csv t.csv", "", "no row for the run 'b'");
    assert_bad_input("refit --hwdb db --leave-out a t.csv", "", "needs --output");
    assert_bad_input("refit --hwdb db --leave-out z --output copy t.csv", "",
                     "unknown source or run");
    assert_bad_input("refit --hwdb db -", SWEEP_HEADER "a,,all_reduce,8,8,20\n", "pass --system");
    assert_bad_input("refit --hwdb db -", SWEEP_HEADER "a,box9,all_reduce,8,8,20\n",
                     "unknown system");
    ck_assert_str_eq(read_text("db/libraries/family.yaml"), FAMILY);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("refit");
    TCase *tests = scratch_case(suite, "refit");
    tcase_add_test(tests, values_are_rewritten_in_place_and_nothing_else);
    tcase_add_test(tests, a_source_that_is_left_out_leaves_no_trace);
    tcase_add_test(tests, cross_validation_sets_an_interval_that_covers_four_in_five);
    tcase_add_test(tests, each_system_gets_the_evidence_of_its_own_timings);
    tcase_add_test(tests, one_entry_can_be_fitted_alone);
    tcase_add_test(tests, bad_requests_change_nothing);
    return suite;
}
