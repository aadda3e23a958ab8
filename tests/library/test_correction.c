/* The correction over size. The property tests cover it too, through random_variant(). */
#include "harness.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const char CURVE[] = "all_reduce ranks=32 nodes=4 scale=1 from=1048576 2 2 3 2";

static double slowdown(const char *curves, model_query query)
{
    model_system *stock = open_system("dgx-h100");
    model_system *corrected = derive(stock, "library.correction.curves", curves);
    double ratio = predict(corrected, &query).time_s / predict(stock, &query).time_s;
    model_system_close(corrected);
    model_system_close(stock);
    return ratio;
}

static double stock_s(int64_t bytes)
{
    return predict_on("dgx-h100", &(model_query)QUERY(ALL_REDUCE, 32, bytes)).time_s;
}

START_TEST(a_factor_multiplies_the_bytes_and_the_scale_the_latency)
{
    ck_assert_double_eq_tol(slowdown(CURVE, (model_query)QUERY(ALL_REDUCE, 32, 4 * MIB)),
                            stock_s(12 * MIB) / stock_s(4 * MIB), 1e-6);
    ck_assert_double_eq_tol(slowdown(CURVE, (model_query)QUERY(ALL_REDUCE, 32, 3 * MIB)),
                            stock_s(8 * MIB) / stock_s(3 * MIB), 1e-6);
    ck_assert_double_eq_tol(slowdown("all_reduce ranks=32 nodes=4 scale=3 from=1024 3",
                                     (model_query)QUERY(ALL_REDUCE, 32, 64)),
                            3, 1e-6);
}
END_TEST

START_TEST(it_fades_with_distance_from_what_was_measured)
{
    const char *doubled = "all_reduce ranks=32 nodes=4 scale=2 from=1048576 2";
    double before = 2 + 1e-6;
    for (int nodes = 4; nodes <= 128; nodes++) {
        double now = slowdown(doubled, (model_query)QUERY(ALL_REDUCE, 8 * nodes, 1024));
        ck_assert_msg(now < before && now > before - 0.3, "%g at %d nodes after %g", now, nodes,
                      before);
        before = now;
    }
    assert_close(before, 1);
    assert_close(slowdown(doubled, (model_query)QUERY(ALL_REDUCE, 8, 1024)), 1);
    assert_close(slowdown(doubled, (model_query)QUERY(ALL_GATHER, 32, 1024)), 1);
    ck_assert_double_eq_tol(slowdown(CURVE, (model_query)QUERY(ALL_REDUCE, 32, 16 * GIB)), 1, 1e-3);
}
END_TEST

START_TEST(a_neighbour_of_two_slow_groups_is_no_bargain)
{
    const char *both = "all_reduce ranks=32 nodes=4 scale=2 from=1048576 2;"
                       "all_reduce ranks=64 nodes=8 scale=2 from=1048576 2";
    for (int nodes = 4; nodes <= 8; nodes++)
        ck_assert_double_gt(slowdown(both, (model_query)QUERY(ALL_REDUCE, 8 * nodes, 1024)), 1.9);
}
END_TEST

static double slowdown_on_8_nodes(const char *options, int64_t bytes)
{
    char curve[128];
    snprintf(curve, sizeof curve, "all_gather ranks=32 nodes=4 scale=1 from=1073741824 %s 1 2 1 1",
             options);
    return slowdown(curve, (model_query)QUERY(ALL_GATHER, 64, bytes));
}

START_TEST(it_follows_the_size_per_rank_unless_it_names_the_total)
{
    assert_close(slowdown_on_8_nodes("", 2 * GIB), 1);
    ck_assert_double_gt(slowdown_on_8_nodes("", 4 * GIB), 1.6);
    assert_close(slowdown_on_8_nodes("follows=rank reach=5", 4 * GIB),
                 slowdown_on_8_nodes("", 4 * GIB));
    ck_assert_double_gt(slowdown_on_8_nodes("follows=total", 2 * GIB), 1.6);
    assert_close(slowdown_on_8_nodes("follows=total", 4 * GIB), 1);
}
END_TEST

START_TEST(a_longer_reach_carries_to_more_nodes_but_not_into_one)
{
    const char *far = "all_reduce ranks=16 nodes=2 scale=2 from=1048576 reach=15 follows=total 2";
    const char *near = "all_reduce ranks=16 nodes=2 scale=2 from=1048576 follows=total 2";
    assert_close(slowdown(far, (model_query)QUERY(ALL_REDUCE, 128, 1024)),
                 slowdown(near, (model_query)QUERY(ALL_REDUCE, 32, 1024)));
    assert_close(slowdown(far, (model_query)QUERY(ALL_REDUCE, 8, 1024)), 1);
}
END_TEST

START_TEST(it_can_be_switched_off_and_goes_with_its_library)
{
    model_query query = QUERY(ALL_REDUCE, 32, 4 * MIB);
    char yaml[256];
    snprintf(yaml, sizeof yaml, "extends: dgx-h100\nlibrary.correction.curves: [%s]", CURVE);
    model_system *corrected = open_system(yaml);
    model_system *off = derive(corrected, "library.correction", "off");
    model_system *swapped = derive(corrected, "library", parameter_of(corrected, "library").text);
    ck_assert_double_gt(predict(corrected, &query).time_s, stock_s(query.bytes));
    assert_close(predict(off, &query).time_s, stock_s(query.bytes));
    assert_close(predict(swapped, &query).time_s, stock_s(query.bytes));
    model_system *replaced =
        derive(corrected, "library.correction.curves", "reduce ranks=2 nodes=1 scale=1 from=8 1");
    model_system *kept = derive(corrected, "note", "the same curves");
    assert_close(predict(replaced, &query).time_s, stock_s(query.bytes));
    assert_close(predict(kept, &query).time_s, predict(corrected, &query).time_s);
    model_system_close(kept);
    model_system_close(replaced);
    model_system_close(swapped);
    model_system_close(off);
    model_system_close(corrected);
}
END_TEST

static const struct {
    const char *curve;
    const char *message;
} bad_curves[] = {
    {"all_redcue ranks=8 nodes=1 scale=1 from=8 1", "all_reduce"},
    {"all_reduce 8 1 1 8 1", "must start like"},
    {"all_reduce ranks=8 nodes=16 scale=1 from=8 1", "must start like"},
    {"all_reduce ranks=8 nodes=1 scale=0 from=8 1", "must start like"},
    {"all_reduce ranks=8 nodes=1 scale=1 from=8", "has no factors"},
    {"all_reduce ranks=8 nodes=1 scale=1 from=8 follows=node 1", "is not follows=total"},
    {"all_reduce ranks=8 nodes=1 scale=1 from=8 reach=0 1", "\"reach=0\" is not"},
    {"all_reduce ranks=8 nodes=1 scale=1 from=8 1 nan", "\"nan\" is not a factor"},
    {"all_reduce ranks=8 nodes=1 scale=1 from=8 1 0.4", "fall as the size grows"},
};

START_TEST(a_bad_curve_is_refused_with_its_place)
{
    char yaml[256];
    snprintf(yaml, sizeof yaml, "extends: dgx-h100\nlibrary.correction.curves: |\n  %s\n  %s\n",
             CURVE, bad_curves[_i].curve);
    model_system *system = NULL;
    model_error error;
    ck_assert_int_eq(try_open(yaml, &system, &error), MODEL_ERROR_DESCRIPTION);
    assert_mentions(error.message, "text:2: library.correction.curves: curve 2: ");
    assert_mentions(error.message, bad_curves[_i].message);
}
END_TEST

/* Each curve bends at sizes of its own, so that 24 have more ranges than a group has room for.
 * Factors well below 1 make the line rate hold candidates back. */
static model_system *open_with_curves(int count)
{
    char yaml[8192] = "format: 1\nextends: dgx-h100\nlibrary.correction.curves: |";
    for (int curve = 0; curve < count; curve++) {
        size_t used = strlen(yaml);
        used += (size_t)snprintf(yaml + used, sizeof yaml - used,
                                 "\n  all_reduce ranks=%d nodes=%d scale=1.1 from=%d",
                                 8 * (curve + 1), curve + 1, 1000 + 37 * curve);
        for (int octave = 0; octave < 30; octave++)
            used += (size_t)snprintf(yaml + used, sizeof yaml - used, " %.3f",
                                     0.7 + 0.35 * sin(curve + 0.5 * octave));
    }
    model_system *system = NULL;
    model_error error;
    ck_assert_msg(try_open(yaml, &system, &error) == MODEL_OK, "%s", error.message);
    return system;
}

static void assert_alike(const model_prediction *quick, const model_prediction *worked_out)
{
    assert_close(quick->time_s, worked_out->time_s);
    assert_close(quick->latency_s, worked_out->latency_s);
    assert_close(quick->low_s, worked_out->low_s);
    assert_close(quick->high_s, worked_out->high_s);
    ck_assert(quick->algorithm == worked_out->algorithm && quick->evidence == worked_out->evidence);
}

/* A new copy of the system has nothing in its cache. */
static void compare_ways(const model_system *opened, model_query query)
{
    for (int i = 0; i < REPEATS_TO_CACHE; i++)
        predict(opened, &query);
    model_group *group = NULL;
    ck_assert_int_eq(model_group_prepare(opened, &query, NULL, &group, NULL), MODEL_OK);
    for (query.bytes = 1; query.bytes <= MODEL_MAX_BYTES; query.bytes += query.bytes / 3 + 1) {
        model_system *copy = derive(opened, "note", "a copy");
        model_prediction worked_out = predict(copy, &query);
        model_system_close(copy);
        model_prediction cached = predict(opened, &query);
        model_prediction prepared = MODEL_PREDICTION_INIT;
        ck_assert_int_eq(model_group_predict(group, query.bytes, &prepared), MODEL_OK);
        assert_alike(&cached, &worked_out);
        assert_alike(&prepared, &worked_out);
        assert_close(model_group_time_s(group, query.bytes), prepared.time_s);
    }
    model_group_close(group);
}

START_TEST(cached_and_prepared_groups_give_the_same_correction)
{
    static const int rank_counts[] = {1, 2, 6, 8, 24, 64, 4096};
    model_system *opened = open_with_curves(_i ? 24 : 2);
    for (size_t i = 0; i < sizeof rank_counts / sizeof *rank_counts; i++) {
        model_query query = QUERY(ALL_REDUCE, rank_counts[i], 1);
        for (query.kernel = 0; query.kernel <= MODEL_KERNEL_PUSH; query.kernel++)
            compare_ways(opened, query);
    }
    model_system_close(opened);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("correction", &tests);
    tcase_add_test(tests, a_factor_multiplies_the_bytes_and_the_scale_the_latency);
    tcase_add_test(tests, it_fades_with_distance_from_what_was_measured);
    tcase_add_test(tests, a_neighbour_of_two_slow_groups_is_no_bargain);
    tcase_add_test(tests, it_follows_the_size_per_rank_unless_it_names_the_total);
    tcase_add_test(tests, a_longer_reach_carries_to_more_nodes_but_not_into_one);
    tcase_add_test(tests, it_can_be_switched_off_and_goes_with_its_library);
    tcase_add_loop_test(tests, cached_and_prepared_groups_give_the_same_correction, 0, 2);
    add_table_test(tests, a_bad_curve_is_refused_with_its_place, bad_curves);
    return suite;
}
