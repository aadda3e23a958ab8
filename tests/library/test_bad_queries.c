/* A query that has no answer gets a status, and its cause in words. */
#include "harness.h"
#include "machines.h"

#include <limits.h>

#define ARGUMENT    MODEL_ERROR_ARGUMENT
#define PLACEMENT   MODEL_ERROR_PLACEMENT
#define UNSUPPORTED MODEL_ERROR_UNSUPPORTED

/* clang-format off */
static const struct {
    const char *system;
    model_query query;
    model_status status;
    const char *cause;
} refusals[] = {
    {"dgx-h100", QUERY(ALL_REDUCE, 0, GIB), ARGUMENT, "ranks must be from 1"},
    {"dgx-h100", QUERY(ALL_REDUCE, -8, GIB), ARGUMENT, "ranks must be from 1"},
    {"dgx-h100", QUERY(ALL_REDUCE, INT_MAX, GIB), ARGUMENT, "ranks must be from 1"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, 0), ARGUMENT, "bytes must be from 1"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, INT64_MIN), ARGUMENT, "bytes must be from 1"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, MODEL_MAX_BYTES + 1), ARGUMENT, "bytes must be from 1"},
    {"dgx-h100", QUERY(COMBINE + 1, 8, GIB), ARGUMENT, "unknown op"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, .algorithm = (model_algorithm)99), ARGUMENT, "unknown algorithm"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, .protocol = (model_protocol)-1), ARGUMENT, "protocol"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, .nodes = -1), ARGUMENT, "nodes must be"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, .stride = INT_MAX), ARGUMENT, "stride must be"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, .max_channels = -1), ARGUMENT, "max_channels must be"},
    {"dgx-h100", QUERY(ALLTOALL, 8, GIB, .skew = NAN), ARGUMENT, "skew must be"},
    {"dgx-h100", QUERY(ALLTOALL, 8, GIB, .skew = 0.5), ARGUMENT, "skew must be"},
    {"dgx-h100", QUERY(ALLTOALL, 8, GIB, .skew = 9), ARGUMENT, "skew must be"},
    {"dgx-h100", QUERY(P2P, 8, GIB, .destination = 8), ARGUMENT, "ranks of the group"},
    {"dgx-h100", QUERY(P2P, 8, GIB, .source = 3, .destination = 3), ARGUMENT, "the same rank"},
    {"tpu-v4", QUERY(ALL_REDUCE, 4, GIB, .slice = {4, 4, 4}, .axes = 8), ARGUMENT, "x, y and z"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, .kernel = (model_kernel)99), ARGUMENT, "unknown kernel"},
    {"dgx-h100", QUERY(ALL_GATHER, 8, GIB, .kernel = MODEL_KERNEL_PULL), ARGUMENT, "do only all_reduce"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, .kernel = MODEL_KERNEL_THROUGHPUT), ARGUMENT, "only dispatch and combine"},
    {"dgx-h100", QUERY(ALLTOALL, 8, GIB, .top_k = 8), ARGUMENT, "are for dispatch and combine"},
    {"dgx-h100", QUERY(DISPATCH, 8, GIB), ARGUMENT, "need hidden"},
    {"dgx-h100", QUERY(DISPATCH, 8, 0, .tokens = 1, .experts = 8, .top_k = 2), ARGUMENT, "need hidden"},
    {"dgx-h100", QUERY(COMBINE, 8, 0, .tokens = 1, .hidden = 64, .top_k = 2), ARGUMENT, "need experts"},
    {"dgx-h100", QUERY(COMBINE, 8, 0, .tokens = 1, .hidden = 64, .experts = 8), ARGUMENT, "need top_k"},
    {"dgx-h100", QUERY(DISPATCH, 8, 0, .tokens = 1, .hidden = 64, .experts = 8, .top_k = 9), ARGUMENT, "top_k is above"},
    {"dgx-h100", QUERY(DISPATCH, 8, 0, .tokens = 1, .hidden = 64, .experts = 4096, .top_k = 513), ARGUMENT, "top_k must be"},
    {"dgx-h100", QUERY(DISPATCH, 64, 0, .tokens = 1, .hidden = 64, .experts = 64, .top_k = 9, .max_nodes = 1), PLACEMENT, "fewer experts than top_k"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, BY(ONE_SHOT)), UNSUPPORTED, "belongs to another kernel"},
    {"pcie-gen4", QUERY(ALL_REDUCE, 4, GIB, BY(ONE_SHOT), .kernel = MODEL_KERNEL_PUSH), UNSUPPORTED, "in the push kernel by one_shot: over a host link"},

    {"dgx-h100", QUERY(ALL_REDUCE, 17, GIB, .nodes = 2), PLACEMENT, "more ranks than the nodes hold (a node has 8"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, .nodes = 1, .stride = 2), PLACEMENT, "at stride 2: more ranks than"},
    {"dgx-h100", QUERY(ALL_REDUCE, 2, GIB, .nodes = 3), PLACEMENT, "more nodes than ranks"},
    {"dgx-h100", QUERY(ALL_REDUCE, 16, GIB, .nodes = 2, .ranks_per_domain = 4), PLACEMENT, "ranks_per_domain"},
    {"dgx-h100", QUERY(P2P, 1 << 20, GIB, .stride = 1 << 20), PLACEMENT, "beyond the last accelerator"},
    {SWITCH_OF_8, QUERY(ALL_REDUCE, 9, GIB), PLACEMENT, "no network"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, .slice = {2, 4}), PLACEMENT, "need a torus"},
    {"tpu-v5e", QUERY(ALL_REDUCE, 64, GIB, .slice = {2, 32}), PLACEMENT, "the largest is 16x16, and this one 2x32"},
    {"tpu-v5e", QUERY(ALL_REDUCE, 64, GIB, .slice = {4, 4, 4}), PLACEMENT, "cannot hold that slice"},
    {"tpu-v4", QUERY(ALL_REDUCE, 64, GIB, .slice = {16, 16, 32}), PLACEMENT, "cannot hold that slice"},
    {"tpu-v4", QUERY(ALL_REDUCE, 64, GIB, .slice = {1 << 24, 1 << 24, 1 << 24}), PLACEMENT, "cannot hold that slice"},
    {"tpu-v4", QUERY(ALL_REDUCE, 4, GIB, .axes = 1), PLACEMENT, "axes need the slice's shape"},
    {"tpu-v4", QUERY(ALL_REDUCE, 6, GIB, .slice = {4, 4, 4}, .axes = 1), PLACEMENT, "chips along those axes"},
    {"tpu-v4", QUERY(ALL_REDUCE, 64, GIB, .twisted = true), PLACEMENT, "k x k x 2k"},

    {"dgx-a100", QUERY(ALL_REDUCE, 8, GIB, BY(NVLS)), UNSUPPORTED, "by nvls"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, BY(NVLS), .datatype = MODEL_DATATYPE_FP8), UNSUPPORTED, "8-bit"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, BY(NVLS), .protocol = MODEL_PROTOCOL_LL), UNSUPPORTED, "does not use this protocol"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, BY(NVLS_TREE)), UNSUPPORTED, "several scale-up domains"},
    {"dgx-h100", QUERY(ALL_REDUCE, 8, GIB, BY(TORUS)), UNSUPPORTED, "share a torus"},
    {"dgx-h100", QUERY(ALL_GATHER, 16, GIB, BY(PAT)), UNSUPPORTED, "one rank in each"},
    {"dgx-h100", QUERY(ALLTOALL, 8, GIB, BY(TREE)), UNSUPPORTED, "does not do this operation"},
    {"hgx-h100-roce", QUERY(ALL_REDUCE, 16, GIB, BY(SHARP)), UNSUPPORTED, "a network that reduces"},
    {"pcie-gen4", QUERY(ALL_REDUCE, 8, GIB, .protocol = MODEL_PROTOCOL_LL128), UNSUPPORTED, "host link"},
    {"extends: dgx-h100\nalgorithms: ^tree", QUERY(ALL_REDUCE, 8, GIB, BY(TREE)), UNSUPPORTED, "switched off"},
    {"extends: dgx-h100\nalgorithms: tree", QUERY(ALL_GATHER, 8, GIB), UNSUPPORTED, "no algorithm and protocol"},
};
/* clang-format on */

START_TEST(a_refusal_names_its_cause_and_leaves_the_output_alone)
{
    model_system *system = open_system(refusals[_i].system);
    model_prediction prediction = {.size = sizeof prediction, .time_s = -1};
    model_error error = {""};
    ck_assert_int_eq(model_predict(system, &refusals[_i].query, &prediction), refusals[_i].status);
    ck_assert_double_eq(prediction.time_s, -1);
    ck_assert_int_eq(model_query_check(system, &refusals[_i].query, &error), refusals[_i].status);
    assert_mentions(error.message, refusals[_i].cause);
    model_system_close(system);
}
END_TEST

/* clang-format off */
static const struct {
    const char *system;
    model_query query;
    const int *accelerators;
    const double *traffic;
    const char *cause;
} bad_members[] = {
    {"dgx-h100", QUERY(ALL_REDUCE, 3, 1), (const int[]){5, 2, 5}, NULL, "duplicate: accelerator 5"},
    {"dgx-h100", QUERY(ALL_REDUCE, 2, 1), (const int[]){0, -1}, NULL, "-1, which is out of the range"},
    {"dgx-h100", QUERY(ALL_REDUCE, 2, 1), (const int[]){0, INT_MAX}, NULL, "out of the range"},
    {"dgx-h100", QUERY(ALL_REDUCE, 2, 1, .nodes = 2), (const int[]){0, 16}, NULL, "16, which is out of the range 0 to 15"},
    {"tpu-v4", QUERY(ALL_REDUCE, 2, 1, .nodes = 1 << 24), (const int[]){0, INT_MAX}, NULL, "out of the range"},
    {SWITCH_OF_8, QUERY(ALL_REDUCE, 2, 1), (const int[]){0, 8}, NULL, "out of the range 0 to 7"},
    {"dgx-h100", QUERY(ALL_REDUCE, 2, 1, .stride = 2), (const int[]){0, 2}, NULL, "no stride"},
    {"dgx-h100", QUERY(ALL_REDUCE, 2, 1), NULL, (const double[]){0, 1, 1, 0}, "for a direct alltoall"},
    {"dgx-h100", QUERY(ALLTOALL, 2, 1), NULL, (const double[]){0, -1, 1, 0}, "from rank 0 to rank 1"},
    {"dgx-h100", QUERY(ALLTOALL, 2, 1), NULL, (const double[]){0, 1, NAN, 0}, "from rank 1 to rank 0"},
    {"dgx-h100", QUERY(ALLTOALL, 2, 1), NULL, (const double[]){1, 0, 0, 1}, "sends nothing"},
};
/* clang-format on */

START_TEST(a_wrong_rank_list_or_matrix_names_its_cause)
{
    model_system *system = open_system(bad_members[_i].system);
    model_group *group = NULL;
    model_error error = {""};
    ck_assert_int_ne(try_prepare(system, &bad_members[_i].query, bad_members[_i].accelerators,
                                 bad_members[_i].traffic, &group, &error),
                     MODEL_OK);
    ck_assert_ptr_null(group);
    assert_mentions(error.message, bad_members[_i].cause);
    model_system_close(system);
}
END_TEST

START_TEST(a_group_refuses_sizes_out_of_range)
{
    model_system *system = open_system("dgx-h100");
    model_query query = QUERY(ALL_REDUCE, 8, 0);
    model_group *group = NULL;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    model_candidate candidate = MODEL_CANDIDATE_INIT;
    ck_assert_int_eq(model_group_prepare(system, &query, NULL, &group, NULL), MODEL_OK);
    static const int64_t sizes_bytes[] = {0, -1, MODEL_MAX_BYTES + 1};
    for (int i = 0; i < COUNT_OF(sizes_bytes); i++) {
        ck_assert(isnan(model_group_time_s(group, sizes_bytes[i])));
        ck_assert_int_eq(model_group_predict(group, sizes_bytes[i], &prediction), ARGUMENT);
        ck_assert_int_eq(model_group_candidate(group, 0, sizes_bytes[i], &candidate), ARGUMENT);
    }
    ck_assert_int_eq(
        model_group_candidate(group, model_group_candidate_count(group), 1, &candidate), ARGUMENT);
    model_group_close(group);
    model_system_close(system);
}
END_TEST

START_TEST(a_null_pointer_is_an_argument_error)
{
    model_system *system = open_system("dgx-h100");
    model_system *other = NULL;
    model_group *group = NULL;
    model_query query = QUERY(ALL_REDUCE, 8, GIB);
    model_prediction prediction = MODEL_PREDICTION_INIT;
    model_status statuses[] = {
        model_system_open(NULL, &other, NULL),
        model_system_open("dgx-h100", NULL, NULL),
        model_system_open_text(NULL, 0, &other, NULL),
        model_system_derive(NULL, NULL, 0, &other, NULL),
        model_system_derive(system, NULL, 1, &other, NULL),
        model_system_derive(system, &(model_override){0}, 1, &other, NULL),
        model_predict(NULL, &query, &prediction),
        model_predict(system, NULL, &prediction),
        model_predict(system, &query, NULL),
        model_group_prepare(system, NULL, NULL, &group, NULL),
        model_group_prepare(system, &query, NULL, NULL, NULL),
        model_group_predict(NULL, 1, &prediction),
        model_group_placement(NULL, NULL),
        model_system_parameter(system, 0, NULL),
        model_system_find_parameter(system, NULL, NULL, NULL),
        model_part_visit(MODEL_PART_LINK, "ib-ndr", NULL, NULL, NULL),
        model_link_find("ib-ndr", NULL, NULL),
        model_parse_word(MODEL_WORDS_OP, NULL, NULL, NULL),
        model_parse_quantity(MODEL_QUANTITY_BYTES, NULL, NULL, NULL),
    };
    for (int i = 0; i < COUNT_OF(statuses); i++)
        ck_assert_msg(statuses[i] == ARGUMENT, "call %d gives status %d", i, statuses[i]);
    model_group_close(group);
    model_system_close(other);
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("bad queries", &tests);
    add_table_test(tests, a_refusal_names_its_cause_and_leaves_the_output_alone, refusals);
    add_table_test(tests, a_wrong_rank_list_or_matrix_names_its_cause, bad_members);
    tcase_add_test(tests, a_group_refuses_sizes_out_of_range);
    tcase_add_test(tests, a_null_pointer_is_an_argument_error);
    return suite;
}
