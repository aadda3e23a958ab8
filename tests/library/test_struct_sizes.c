/* Callers that were built against an earlier or a later header. */
#include "harness.h"

#include <string.h>

static const model_query plain_query = QUERY(ALL_REDUCE, 16, GIB);

static void assert_untouched(const void *start, size_t from_bytes, size_t to_bytes)
{
    for (size_t i = from_bytes; i < to_bytes; i++)
        require(((const unsigned char *)start)[i] == 0xff, "byte %zu was written", i);
}

START_TEST(a_shorter_query_takes_defaults_for_the_rest)
{
    model_system *system = open_system("dgx-h100");
    model_query query;
    memset(&query, 0xff, sizeof query);
    memcpy(&query, &plain_query, offsetof(model_query, nodes));
    query.size = offsetof(model_query, nodes);
    model_prediction expected = predict(system, &plain_query);
    model_prediction direct = predict(system, &query);
    model_prediction prepared = predict_members(system, &query, NULL, NULL);
    ck_assert(same_prediction(&direct, &expected) && same_prediction(&prepared, &expected));
    model_system_close(system);
}
END_TEST

START_TEST(a_longer_query_works_until_it_sets_a_later_field)
{
    model_system *system = open_system("dgx-h100");
    struct {
        model_query known;
        int64_t later;
    } longer = {plain_query, 0};
    longer.known.size = sizeof longer;
    assert_close(predict(system, &longer.known).time_s, predict(system, &plain_query).time_s);
    longer.later = 1;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    ck_assert_int_eq(model_predict(system, &longer.known, &prediction), MODEL_ERROR_UNSUPPORTED);
    model_system_close(system);
}
END_TEST

START_TEST(longer_members_work_until_they_set_a_later_field)
{
    model_system *system = open_system("dgx-h100");
    struct {
        model_members known;
        const void *later;
    } longer = {{.size = sizeof longer}, NULL};
    model_group *group = NULL;
    ck_assert_int_eq(model_group_prepare(system, &plain_query, &longer.known, &group, NULL),
                     MODEL_OK);
    model_group_close(group);
    longer.later = &longer;
    ck_assert_int_eq(model_group_prepare(system, &plain_query, &longer.known, &group, NULL),
                     MODEL_ERROR_UNSUPPORTED);
    model_system_close(system);
}
END_TEST

typedef union any_output {
    size_t size;
    model_prediction prediction;
    model_candidate candidate;
    model_placement placement;
    model_parameter parameter;
    model_tier tier;
    model_link link;
    unsigned char bytes[1024];
} any_output;

static const size_t output_sizes[] = {
    sizeof(model_prediction), sizeof(model_prediction), sizeof(model_candidate),
    sizeof(model_placement),  sizeof(model_parameter),  sizeof(model_tier),
    sizeof(model_link),
};

static model_status fill_output(int which, size_t size, any_output *output)
{
    memset(output, 0xff, sizeof *output);
    output->size = size;
    model_system *system = open_system("dgx-h100");
    model_group *group = NULL;
    model_group_prepare(system, &plain_query, NULL, &group, NULL);
    model_status status = which == 0   ? model_predict(system, &plain_query, &output->prediction)
                          : which == 1 ? model_group_predict(group, GIB, &output->prediction)
                          : which == 2 ? model_group_candidate(group, 0, GIB, &output->candidate)
                          : which == 3 ? model_group_placement(group, &output->placement)
                          : which == 4 ? model_system_parameter(system, 0, &output->parameter)
                          : which == 5 ? model_system_tier(system, 0, &output->tier, NULL)
                                       : model_link_find("ib-ndr", &output->link, NULL);
    model_group_close(group);
    model_system_close(system);
    return status;
}

START_TEST(an_output_is_written_only_as_far_as_both_sides_know_it)
{
    const size_t sizes[] = {2 * sizeof(size_t), output_sizes[_i] + 64};
    for (int i = 0; i < COUNT_OF(sizes); i++) {
        any_output output;
        ck_assert_int_eq(fill_output(_i, sizes[i], &output), MODEL_OK);
        ck_assert_uint_eq(output.size, sizes[i]);
        ck_assert_mem_ne(&output.bytes[sizeof(size_t)], &output.bytes[1000], sizeof(size_t));
        assert_untouched(&output, i ? output_sizes[_i] : sizes[i], sizeof output);
    }
}
END_TEST

START_TEST(an_output_that_was_not_initialised_is_refused)
{
    any_output output;
    ck_assert_int_eq(fill_output(_i, 0, &output), MODEL_ERROR_ARGUMENT);
    ck_assert_int_eq(fill_output(_i, SIZE_MAX, &output), MODEL_ERROR_ARGUMENT);
    assert_untouched(&output, 0, sizeof output);
}
END_TEST

START_TEST(a_query_that_was_not_initialised_is_told_how)
{
    model_system *system = open_system("dgx-h100");
    model_error error;
    model_query query = {.ranks = 8, .bytes = GIB};
    ck_assert_int_eq(model_query_check(system, &query, &error), MODEL_ERROR_ARGUMENT);
    assert_mentions(error.message, "MODEL_QUERY_INIT");
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("struct sizes", &tests);
    tcase_add_test(tests, a_shorter_query_takes_defaults_for_the_rest);
    tcase_add_test(tests, a_longer_query_works_until_it_sets_a_later_field);
    tcase_add_test(tests, longer_members_work_until_they_set_a_later_field);
    add_table_test(tests, an_output_is_written_only_as_far_as_both_sides_know_it, output_sizes);
    add_table_test(tests, an_output_that_was_not_initialised_is_refused, output_sizes);
    tcase_add_test(tests, a_query_that_was_not_initialised_is_told_how);
    return suite;
}
