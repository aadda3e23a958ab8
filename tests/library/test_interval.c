/* Evidence levels, the line on the nearest evidence, and the interval away from what was timed. */
#include "trial.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    GROUPS_PER_SYSTEM = 12,
    VARIANTS_PER_PRESET = 4
};

#define TIMED                                                                                      \
    "extends: dgx-h100\n"                                                                          \
    "library.interval: {latency: 0.1, transfer: 0.1, network: 0, low: 0.5, network_low: 1,\n"      \
    "  reach: 8, extrapolated: 4}\n"                                                               \
    "evidence:\n  basis: measured\n  timings: |\n"                                                 \
    "    all_reduce ranks=16-32 nodes=2-4 bytes=4MiB-64MiB\n"                                      \
    "    alltoall ranks=2-8 nodes=1 bytes=1KiB-1GiB\n"                                             \
    "    all_gather ranks=8 nodes=1 bytes=1GiB algorithm=ring launch=graph\n"

#define MEASURED     MODEL_EVIDENCE_MEASURED
#define EXTRAPOLATED MODEL_EVIDENCE_EXTRAPOLATED

/* clang-format off */
static const struct {
    model_query query;
    model_evidence evidence;
    const char *line;
} answers[] = {
    {QUERY(ALL_REDUCE, 24, 4 * MIB), MEASURED, "all_reduce was timed on 16 to 32 ranks in 2 to 4 nodes, from 4 MiB to 64 MiB"},
    {QUERY(ALL_REDUCE, 24, 4 * MIB - 1), EXTRAPOLATED, "the nearest timings are of all_reduce on 16 to 32 ranks"},
    {QUERY(ALL_REDUCE, 32, 64 * MIB), MEASURED, "was timed"},
    {QUERY(ALL_REDUCE, 32, 64 * MIB + 1), EXTRAPOLATED, "to 64 MiB"},
    {QUERY(ALL_REDUCE, 40, 4 * MIB), EXTRAPOLATED, "16 to 32 ranks"},
    {QUERY(ALL_REDUCE, 8, 4 * MIB), EXTRAPOLATED, "all_reduce on 16 to 32 ranks"},
    {QUERY(ALL_REDUCE, 16, 4 * MIB, .nodes = 8), EXTRAPOLATED, "2 to 4 nodes"},
    {QUERY(ALL_REDUCE, 16, 4 * MIB, .stride = 1, .siblings = 1), MEASURED, "was timed"},
    {QUERY(ALL_REDUCE, 16, 4 * MIB, .nodes = 4), EXTRAPOLATED, "2 to 4 nodes"}, /* 4 ranks a node */
    {QUERY(ALL_REDUCE, 16, 4 * MIB, .stride = 1, .siblings = 4), MEASURED, "was timed"},
    {QUERY(ALL_REDUCE, 16, 4 * MIB, .stride = 2), EXTRAPOLATED, "other settings"},
    {QUERY(ALL_REDUCE, 16, 4 * MIB, .datatype = MODEL_DATATYPE_FP32), MEASURED, "was timed"},
    {QUERY(ALL_REDUCE, 16, 4 * MIB, .datatype = MODEL_DATATYPE_FP8), EXTRAPOLATED, "other settings"},
    {QUERY(ALL_REDUCE, 16, 4 * MIB, BY(RING)), EXTRAPOLATED, "other settings"},
    {QUERY(ALL_REDUCE, 16, 4 * MIB, .protocol = MODEL_PROTOCOL_LL), EXTRAPOLATED, "other settings"},
    {QUERY(ALL_REDUCE, 16, 4 * MIB, .max_channels = 2), EXTRAPOLATED, "other settings"},
    {QUERY(ALLTOALL, 8, MIB, .skew = 1, .datatype = MODEL_DATATYPE_FP8), MEASURED, "alltoall was timed on 2 to 8 ranks in 1 node"},
    {QUERY(ALLTOALL, 8, MIB, .skew = 4), EXTRAPOLATED, "other settings"},
    {QUERY(ALLTOALL, 8, MIB, .launch = MODEL_LAUNCH_GRAPH), EXTRAPOLATED, "other settings"},
    {QUERY(ALLTOALL, 16, 4 * MIB), EXTRAPOLATED, "alltoall on 2 to 8 ranks"},
    {QUERY(ALL_GATHER, 8, GIB, BY(RING), .launch = MODEL_LAUNCH_GRAPH), MEASURED, "8 ranks in 1 node, at 1 GiB"},
    {QUERY(ALL_GATHER, 8, GIB), EXTRAPOLATED, "other settings"},
    {QUERY(BROADCAST, 32, 4 * MIB), EXTRAPOLATED, "all_reduce on 16 to 32 ranks"},
    {QUERY(ALLTOALL, 1, MIB), EXTRAPOLATED, "one rank sends nothing"},
};

static const struct {
    const char *name;
    const char *text;
    model_evidence evidence;
} changes[] = {
    {"library.launch", "100 us", EXTRAPOLATED},
    {"library.ring.efficiency", "0.5", EXTRAPOLATED},
    {"algorithms", "^tree", EXTRAPOLATED},
    {"protocols.ll", "off", EXTRAPOLATED},
    {"library.correction.curves", "all_reduce ranks=16 nodes=2 scale=2 from=1024 2", EXTRAPOLATED},
    {"network.link.transport.step", "1 ms", EXTRAPOLATED},
    {"evidence.ops", "broadcast", EXTRAPOLATED},
    {"network.nics", "8", MEASURED},
    {"library.correction", "off", MEASURED},
    {"library.interval.latency", "0.3", MEASURED},
    {"accelerator.training.host", "1 us", MEASURED},
    {"title", "ours", MEASURED},
};

static const char *const bad_lines[][2] = {
    {"all_reduc ranks=8 nodes=1 bytes=8", "all_reduce"},
    {"all_reduce ranks=8 nodes=1", "must be like"},
    {"all_reduce ranks=8-2 nodes=1 bytes=8", "ranks must be a number"},
    {"all_reduce ranks=8 nodes=1 bytes", "bytes must be a number"},
    {"all_reduce ranks=8 nodes=1 bytes=8 slice=2xy", "slice must be"},
    {"p2p ranks=2 nodes=1 bytes=8; p2p ranks=2 nodes=1 bytes=8 colour=red", "range 2: colour is not"},
};
/* clang-format on */

START_TEST(only_what_was_timed_is_measured)
{
    const model_query *query = &answers[_i].query;
    model_system *system = open_system(TIMED);
    ck_assert_int_eq(predict(system, query).evidence, answers[_i].evidence);
    model_group *group = NULL;
    ck_assert_int_eq(try_prepare(system, query, NULL, NULL, &group, NULL), MODEL_OK);
    char line[256];
    size_t length = model_group_nearest_evidence(group, query->bytes, line, sizeof line);
    assert_mentions(line, answers[_i].line);
    ck_assert_uint_eq(model_group_nearest_evidence(group, query->bytes, NULL, 0), length);
    ck_assert_uint_eq(model_group_nearest_evidence(group, 0, line, sizeof line), 0);
    model_group_close(group);
    model_system_close(system);
}
END_TEST

START_TEST(a_change_that_bears_on_the_time_is_not_measured)
{
    model_system *system = open_system(TIMED);
    model_system *changed = derive(system, changes[_i].name, changes[_i].text);
    ck_assert_int_eq(predict(changed, &answers[0].query).evidence, changes[_i].evidence);
    model_system_close(changed);
    model_system_close(system);
}
END_TEST

START_TEST(a_traffic_matrix_is_not_measured)
{
    model_system *system = open_system(TIMED);
    model_query query = QUERY(ALLTOALL, 2, MIB);
    ck_assert_int_eq(predict_members(system, &query, (int[]){3, 4}, NULL).evidence, MEASURED);
    ck_assert_int_eq(predict_members(system, &query, NULL, (double[]){0, 1, 3, 0}).evidence,
                     EXTRAPOLATED);
    model_system_close(system);
}
END_TEST

START_TEST(a_bad_line_of_timings_is_named)
{
    char yaml[256];
    snprintf(yaml, sizeof yaml, "extends: dgx-h100\nevidence.timings: %s", bad_lines[_i][0]);
    model_system *system = NULL;
    model_error error;
    ck_assert_int_eq(try_open(yaml, &system, &error), MODEL_ERROR_DESCRIPTION);
    assert_mentions(error.message, "evidence.timings");
    assert_mentions(error.message, bad_lines[_i][1]);
}
END_TEST

static double high_ratio(const model_system *system, int ranks, int64_t bytes)
{
    model_prediction got = predict(system, &(model_query)QUERY(ALL_REDUCE, ranks, bytes));
    return got.high_s / got.time_s;
}

START_TEST(the_interval_widens_smoothly_with_the_distance)
{
    model_system *system = open_system(TIMED);
    model_prediction timed = predict(system, &answers[0].query);
    assert_close(timed.high_s, timed.time_s * 1.1);
    assert_close(timed.low_s, timed.time_s / 1.05);
    for (int nodes = 4; nodes <= 40; nodes++)
        assert_close(high_ratio(system, 8 * nodes, 4 * MIB),
                     1.1 + 0.3 * fmin((1 - 4.0 / nodes) / (1 - 1.0 / 8), 1));
    assert_close(high_ratio(system, 8, 4 * MIB), 1.4);

    ck_assert_double_eq_tol(high_ratio(system, 32, 64 * MIB + 1), 1.1, 1e-6);
    ck_assert_double_eq_tol(high_ratio(system, 32, 4 * MIB - 1), 1.1, 1e-6);
    ck_assert_double_gt(high_ratio(system, 32, 128 * MIB), 1.15);
    ck_assert_double_lt(high_ratio(system, 32, 128 * MIB), 1.3);
    ck_assert_double_eq_tol(high_ratio(system, 32, 64 * GIB), 1.4, 0.01);
    ck_assert_double_eq_tol(high_ratio(system, 32, 8), 1.4, 0.01);
    model_system_close(system);
}
END_TEST

START_TEST(a_group_of_one_rank_costs_nothing)
{
    model_system *system = open_preset(_i);
    for (int op = 0; op <= MODEL_P2P; op++) {
        model_query query = {sizeof query, (model_op)op, 1, .bytes = GIB};
        model_prediction got = predict(system, &query);
        model_prediction prepared = predict_members(system, &query, NULL, NULL);
        ck_assert(got.time_s == 0 && got.low_s == 0 && got.high_s == 0 && got.transfer_s == 0);
        ck_assert(got.algorithm_bandwidth_bytes_per_s == 0 && got.bus_bandwidth_bytes_per_s == 0);
        ck_assert(got.evidence != MEASURED && same_prediction(&got, &prepared));
    }
    model_system_close(system);
}
END_TEST

/* Sizes that go up in small random steps, and byte by byte across each power of two, which is where
 * ranges of timings, the bands of the cache and the steps of a correction end. */
static int64_t next_size(int64_t bytes)
{
    int64_t power = INT64_C(1) << (64 - __builtin_clzll((uint64_t)bytes));
    if (bytes >= power - 1 || bytes == power / 2 || one_in(4))
        return bytes + 1;
    int64_t next = bytes + 1 + (int64_t)((double)bytes * random_magnitude(0.02, 1));
    return next < power ? next : power - 1;
}

static void check_ends_rise(const model_system *system, trial asked)
{
    model_group *group = NULL;
    if (try_prepare(system, &asked.query, asked.listed ? asked.accelerators : NULL, NULL, &group,
                    NULL) != MODEL_OK)
        return;
    model_prediction before = {0};
    for (int64_t bytes = 1; bytes <= MODEL_MAX_BYTES; bytes = next_size(bytes)) {
        asked.query.bytes = bytes;
        model_prediction got = MODEL_PREDICTION_INIT;
        model_group_predict(group, bytes, &got);
        require(got.low_s >= before.low_s && got.high_s >= before.high_s,
                "%s: %.17g to %.17g s, but %.17g to %.17g s for fewer bytes",
                trial_text(system, &asked), got.low_s, got.high_s, before.low_s, before.high_s);
        model_prediction direct = asked.listed ? got : predict(system, &asked.query);
        require(direct.low_s == got.low_s && direct.high_s == got.high_s &&
                    direct.evidence == got.evidence,
                "%s: %.17g to %.17g s, but %.17g to %.17g s when prepared",
                trial_text(system, &asked), direct.low_s, direct.high_s, got.low_s, got.high_s);
        before = got;
    }
    model_group_close(group);
}

/* Half of the groups have no options, so that they are near what was timed. */
static void check_random_groups(const model_system *system)
{
    for (int i = 0; i < GROUPS_PER_SYSTEM; i++) {
        trial asked = random_trial(system);
        if (i % 2)
            asked = (trial){.query = {sizeof(model_query), (model_op)random_int(0, MODEL_ALLTOALL),
                                      .ranks = 1 << random_int(1, 7)}};
        check_ends_rise(system, asked);
    }
}

/* As a calibration has: its own widths, and timings of a few sizes. */
static model_system *with_random_timings(const model_system *system)
{
    char *timings = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&timings, &length);
    require(out, "no memory");
    for (int op = 0; model_word(MODEL_WORDS_OP, op); op++) {
        long long least_bytes = 1LL << random_int(0, 30);
        fprintf(out, "%s ranks=2-32 nodes=1-4 bytes=%lld-%lld\n", model_word(MODEL_WORDS_OP, op),
                least_bytes, least_bytes << random_int(0, 10));
    }
    fclose(out);
    const model_override overrides[] = {
        {"evidence.basis", "measured", 0},
        {"evidence.timings", timings, 0},
        {"library.interval.latency", NULL, random_magnitude(0.01, 3)},
        {"library.interval.transfer", NULL, random_magnitude(0.01, 3)},
        {"library.interval.low", NULL, random_magnitude(0.25, 4)},
        {"library.interval.base.latency", NULL, random_magnitude(0.1, 3)},
        {"library.interval.base.transfer", NULL, random_magnitude(0.1, 3)}};
    model_system *derived = NULL;
    ck_assert_int_eq(model_system_derive(system, overrides, COUNT_OF(overrides), &derived, NULL),
                     MODEL_OK);
    free(timings);
    return derived;
}

START_TEST(neither_end_ever_falls_as_bytes_grow)
{
    random_start(_i);
    model_system *preset = open_preset(_i);
    check_random_groups(preset);
    for (int i = 0; i < VARIANTS_PER_PRESET; i++) {
        model_system *variant = random_variant(preset);
        model_system *calibrated = with_random_timings(variant);
        check_random_groups(calibrated);
        model_system_close(calibrated);
        model_system_close(variant);
    }
    model_system_close(preset);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("interval", &tests);
    add_table_test(tests, only_what_was_timed_is_measured, answers);
    add_table_test(tests, a_change_that_bears_on_the_time_is_not_measured, changes);
    tcase_add_test(tests, a_traffic_matrix_is_not_measured);
    add_table_test(tests, a_bad_line_of_timings_is_named, bad_lines);
    tcase_add_test(tests, the_interval_widens_smoothly_with_the_distance);
    add_preset_test(tests, a_group_of_one_rank_costs_nothing);
    add_preset_test(tests, neither_end_ever_falls_as_bytes_grow);
    return suite;
}
