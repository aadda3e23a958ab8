/* The error measure, against figures worked out by hand. */
#include "command.h"
#include "measure/timings/score.h"

#include <math.h>
#include <stdlib.h>

enum {
    SMALL = 128 << 10,
    LARGE = 64 << 20
};

/* The timing is 1 s, and the interval is the prediction divided and multiplied by `width`. */
static void add(score *scores, const char *run, int64_t bytes, double predicted_s, double width)
{
    measurement row = MEASUREMENT_INIT;
    row.run = run;
    row.query.bytes = bytes;
    row.time_s = 1;
    model_prediction prediction = {
        .time_s = predicted_s, .low_s = predicted_s / width, .high_s = predicted_s * width};
    score_add(scores, &row, &prediction);
}

static score *three_runs(void)
{
    score *scores = score_create();
    for (int i = 0; i < 4; i++)
        add(scores, "long", SMALL, 1.1, 1.2);
    add(scores, "short", SMALL, 0.8, 1.1);
    add(scores, "tiny", LARGE, 3, 1.1);
    add(scores, "short", LARGE, 0.7, 1.1);
    add(scores, "short", LARGE, 0.6, 1.1);
    return scores;
}

START_TEST(each_full_run_counts_once)
{
    score *scores = three_runs();
    score_summary overall = score_overall(scores);
    ck_assert_uint_eq(overall.timings, 8);
    ck_assert_uint_eq(overall.runs, 2);
    ASSERT_CLOSE(overall.mean_error, (0.1 + 0.3) / 2);
    ASSERT_CLOSE(overall.bias, (0.1 - 0.3) / 2);
    ASSERT_CLOSE(overall.band_error[BAND_SMALL], (0.1 + 0.2) / 2);
    ASSERT_CLOSE(overall.band_error[BAND_LARGE], 0.35);
    ck_assert(isnan(overall.band_error[BAND_MIDDLE]));
    ASSERT_CLOSE(overall.worst_error, 2);
    ASSERT_CLOSE(overall.coverage, 0.5);
    ASSERT_CLOSE(overall.median_high_over_low, (1.21 + 1.44) / 2);
    score_free(scores);
}
END_TEST

START_TEST(a_run_of_one_timing_is_still_reported)
{
    score *scores = three_runs();
    size_t count = 0;
    score_summary *runs = score_groups(scores, SCORE_BY_RUN, &count);
    ck_assert_uint_eq(count, 3);
    ASSERT_CLOSE(runs[1].mean_error, 0.3);
    ck_assert_str_eq(runs[2].name, "tiny");
    ck_assert_uint_eq(runs[2].runs, 0);
    ASSERT_CLOSE(runs[2].mean_error, 2);
    free(runs);
    score_free(scores);
}
END_TEST

START_TEST(errors_across_nodes_count_only_those_rows)
{
    static const struct {
        int nodes;
        double predicted_s;
    } rows[] = {{1, 3}, {2, 0.5}, {4, 0.8}, {64, 1.4}};
    score *scores = score_create();
    for (int i = 0; i < 4; i++) {
        measurement row = MEASUREMENT_INIT;
        row.run = "run";
        row.query.nodes = rows[i].nodes;
        row.time_s = 1;
        score_add(scores, &row,
                  &(model_prediction){.time_s = rows[i].predicted_s, .low_s = 1, .high_s = 1});
    }
    score_summary overall = score_overall(scores);
    ASSERT_CLOSE(overall.many_nodes_error, (0.2 + 0.4) / 2);
    ASSERT_CLOSE(overall.bias_across_nodes, (-0.5 - 0.2 + 0.4) / 3);
    score_free(scores);
}
END_TEST

START_TEST(bands_include_their_edges)
{
    ck_assert_int_eq(size_band_of(SMALL), BAND_SMALL);
    ck_assert_int_eq(size_band_of(SMALL + 1), BAND_MIDDLE);
    ck_assert_int_eq(size_band_of(LARGE - 1), BAND_MIDDLE);
    ck_assert_int_eq(size_band_of(LARGE), BAND_LARGE);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("score", &tests);
    tcase_add_test(tests, each_full_run_counts_once);
    tcase_add_test(tests, a_run_of_one_timing_is_still_reported);
    tcase_add_test(tests, errors_across_nodes_count_only_those_rows);
    tcase_add_test(tests, bands_include_their_edges);
    return suite;
}
