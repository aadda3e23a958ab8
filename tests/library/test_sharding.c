/* Queries by mesh dimension and by shard, and sizes as text. */
#include "harness.h"

static const struct {
    int lengths[4];
    unsigned spanned;
    int ranks, stride, siblings;
} meshes[] = {
    {{2, 3, 5, 8}, 0x8, 8, 1, 30},  {{2, 3, 5, 8}, 0x2, 3, 40, 80}, {{2, 3, 5, 8}, 0x6, 15, 8, 16},
    {{2, 3, 5, 8}, 0xf, 240, 1, 1}, {{2, 3, 1, 8}, 0xa, 24, 1, 2},  {{2, 3, 1, 8}, 0x4, 1, 1, 48},
};

START_TEST(a_mesh_gives_ranks_stride_and_siblings)
{
    model_query query = MODEL_QUERY_INIT;
    ck_assert_int_eq(model_query_span_mesh(&query, meshes[_i].lengths, 4, meshes[_i].spanned, NULL),
                     MODEL_OK);
    ck_assert_int_eq(query.ranks, meshes[_i].ranks);
    ck_assert_int_eq(query.stride, meshes[_i].stride);
    ck_assert_int_eq(query.siblings, meshes[_i].siblings);
}
END_TEST

static const struct {
    int lengths[3];
    unsigned spanned;
    const char *cause;
} bad_meshes[] = {
    {{2, 3, 4}, 0x5, "not neighbours"},  {{2, 3, 4}, 0, "one or more"},
    {{2, 3, 4}, 0x8, "one or more"},     {{2, 0, 4}, 0x1, "at least 1"},
    {{65536, 65536, 1}, 0x1, "at most"},
};

START_TEST(a_bad_mesh_leaves_the_query_alone)
{
    model_query query = QUERY(ALL_REDUCE, 7, MIB);
    model_error error;
    ck_assert_int_ne(
        model_query_span_mesh(&query, bad_meshes[_i].lengths, 3, bad_meshes[_i].spanned, &error),
        MODEL_OK);
    assert_mentions(error.message, bad_meshes[_i].cause);
    ck_assert_int_eq(query.ranks, 7);
}
END_TEST

START_TEST(a_shard_is_a_part_only_where_the_buffer_is_split)
{
    ck_assert_int_eq(model_whole_bytes(MODEL_ALL_GATHER, 8, MIB), 8 * MIB);
    ck_assert_int_eq(model_whole_bytes(MODEL_REDUCE_SCATTER, 8, MIB), 8 * MIB);
    ck_assert_int_eq(model_whole_bytes(MODEL_ALL_REDUCE, 8, MIB), MIB);
    ck_assert_int_eq(model_whole_bytes(MODEL_ALLTOALL, 8, MIB), MIB);
    ck_assert_int_eq(model_whole_bytes(MODEL_GATHER, MODEL_MAX_RANKS, MODEL_MAX_BYTES), 0);
    ck_assert_int_eq(model_whole_bytes(MODEL_GATHER, 8, 0), 0);
}
END_TEST

/* 0 is a refusal. */
static const struct {
    const char *text;
    int64_t bytes;
} sizes[] = {{"512", 512}, {"1GiB", GIB}, {"0.1 KiB", 102}, {"1e9", 1000000000},
             {"1.5", 0},   {"0", 0},      {"2048 TiB", 0},  {"many", 0}};

START_TEST(a_size_is_a_whole_number_in_range)
{
    int64_t bytes = 0;
    model_status status = model_parse_bytes(sizes[_i].text, &bytes, NULL);
    ck_assert_int_eq(bytes, sizes[_i].bytes);
    ck_assert_int_eq(status == MODEL_OK, bytes > 0);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("sharding", &tests);
    add_table_test(tests, a_mesh_gives_ranks_stride_and_siblings, meshes);
    add_table_test(tests, a_bad_mesh_leaves_the_query_alone, bad_meshes);
    tcase_add_test(tests, a_shard_is_a_part_only_where_the_buffer_is_split);
    add_table_test(tests, a_size_is_a_whole_number_in_range, sizes);
    return suite;
}
