/* A system caches the groups that it is asked about often. That must change no answer. */
#include "trial.h"

#include <stddef.h>
#include <string.h>

enum {
    GROUPS = 30,
    SIZES = 16 /* too few to put a group in the cache */
};

static bool same_bits(const model_prediction *first, const model_prediction *second)
{
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): it has no padding
    return memcmp(first, second, sizeof *first) == 0;
}

static void repeat(const model_system *system, const model_query *query)
{
    model_prediction unused = MODEL_PREDICTION_INIT;
    for (int i = 0; i < REPEATS_TO_CACHE; i++)
        model_predict(system, query, &unused);
}

static void compare_with_new_copy(const model_system *system, model_query query)
{
    model_system *copy = derive(system, "note", "a copy");
    for (int i = 0; i < SIZES; i++) {
        query.bytes = (int64_t)random_magnitude(1, one_in(8) ? MODEL_MAX_BYTES : 16 * GIB);
        model_prediction cached = MODEL_PREDICTION_INIT;
        model_prediction worked_out = MODEL_PREDICTION_INIT;
        require(model_predict(system, &query, &cached) ==
                        model_predict(copy, &query, &worked_out) &&
                    same_bits(&cached, &worked_out),
                "%s", query_text(system, &query));
    }
    model_system_close(copy);
}

static void compare_random_groups(const model_system *system)
{
    for (int i = 0; i < GROUPS; i++) {
        trial asked = random_trial(system);
        repeat(system, &asked.query);
        compare_with_new_copy(system, asked.query);
    }
}

START_TEST(a_cached_group_gives_the_same_bits)
{
    random_start(_i);
    model_system *preset = open_preset(_i);
    compare_random_groups(preset);
    for (int i = 0; i < 3; i++) {
        model_system *variant = random_variant(preset);
        compare_random_groups(variant);
        model_system_close(variant);
    }
    model_system_close(preset);
}
END_TEST

/* So many of these queries are asked that some share the cached one's bucket. */
START_TEST(a_query_that_differs_in_any_byte_is_not_taken_for_a_cached_one)
{
    const model_query cached = QUERY(ALLTOALL, 96, MIB);
    model_system *system = open_system("dgx-h100");
    repeat(system, &cached);
    for (size_t byte = offsetof(model_query, op); byte < sizeof cached; byte++) {
        model_system *copy = derive(system, "note", "a copy");
        for (int value = 0; value < (byte == offsetof(model_query, twisted) ? 2 : 256); value++) {
            model_query query = cached;
            memset((char *)&query + byte, value, 1);
            model_prediction got = MODEL_PREDICTION_INIT;
            model_prediction expected = MODEL_PREDICTION_INIT;
            require(model_predict(system, &query, &got) == model_predict(copy, &query, &expected) &&
                        same_bits(&got, &expected),
                    "byte %zu is %d", byte, value);
        }
        model_system_close(copy);
    }
    model_system_close(system);
}
END_TEST

START_TEST(a_cached_dispatch_still_refuses_too_many_tokens)
{
    model_query query =
        QUERY(DISPATCH, 16, 0, .tokens = 64, .hidden = 8, .experts = 16, .top_k = 1);
    model_system *system = open_system("dgx-h100");
    predict(system, &query);
    repeat(system, &query);
    query.tokens = MODEL_MAX_RANKS + 1;
    model_prediction unused = MODEL_PREDICTION_INIT;
    ck_assert_int_eq(model_predict(system, &query, &unused), MODEL_ERROR_ARGUMENT);
    model_system_close(system);
}
END_TEST

START_TEST(a_full_cache_changes_no_answer)
{
    random_start(0);
    model_system *system = open_system("gb200-nvl72");
    for (int ranks = 1; ranks <= 1500; ranks++)
        repeat(system, &(model_query)QUERY(ALL_REDUCE, ranks, MIB, .stride = 3));
    for (int nodes = 256; nodes <= 1024; nodes++)
        repeat(system, &(model_query)QUERY(ALL_REDUCE, 1024, MIB, .nodes = nodes));
    for (int ranks = 1; ranks <= 1500; ranks += 7)
        compare_with_new_copy(system, (model_query)QUERY(ALL_REDUCE, ranks, MIB, .stride = 3));
    for (int nodes = 256; nodes <= 1024; nodes += 7)
        compare_with_new_copy(system, (model_query)QUERY(ALL_REDUCE, 1024, MIB, .nodes = nodes));
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("cache", &tests);
    add_preset_test(tests, a_cached_group_gives_the_same_bits);
    tcase_add_test(tests, a_query_that_differs_in_any_byte_is_not_taken_for_a_cached_one);
    tcase_add_test(tests, a_cached_dispatch_still_refuses_too_many_tokens);
    tcase_add_test(tests, a_full_cache_changes_no_answer);
    return suite;
}
