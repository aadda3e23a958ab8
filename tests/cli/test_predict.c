/* predict gives the library's own answer to the question that was typed. */
#include "command.h"

#define GIB      (INT64_C(1) << 30)
#define ON_H100  "predict --system dgx-h100 "
#define ALLTOALL ON_H100 "--op alltoall --bytes 1G "

static double predicted_us(const char *arguments, const char *input)
{
    return json_number_at(element(json_of(arguments, input), "predictions", 0), "predicted_us");
}

static const struct {
    const char *system;
    const char *flags;
    model_query query;
} questions[] = {
    {"dgx-h100", "--op AllReduce --ranks 8 --bytes 1G", {.ranks = 8, .bytes = GIB}},
    {"dgx-h100", "--op all-reduce --ranks=8 --bytes '1 GB'", {.ranks = 8, .bytes = 1000000000}},
    {"dgx-h100",
     "--op allreduce --ranks 16 --nodes 4 --bytes 1GiB --algorithm Tree --protocol LL128",
     {.ranks = 16,
      .nodes = 4,
      .bytes = GIB,
      .algorithm = MODEL_ALGORITHM_TREE,
      .protocol = MODEL_PROTOCOL_LL128}},
    {"dgx-h100",
     "--op all_reduce --ranks 8 --bytes 1G --datatype fp8 --launch graph --max-channels 4",
     {.ranks = 8,
      .bytes = GIB,
      .datatype = MODEL_DATATYPE_FP8,
      .launch = MODEL_LAUNCH_GRAPH,
      .max_channels = 4}},
    {"dgx-h100",
     "--op all_reduce --ranks 8 --bytes 1G --stride 4 --siblings 2",
     {.ranks = 8, .bytes = GIB, .stride = 4, .siblings = 2}},
    {"dgx-h100",
     "--op all_reduce --mesh 'pp=2, dp=4, tp=8' --dimension DP --bytes 1G",
     {.ranks = 4, .bytes = GIB, .stride = 8, .siblings = 16}},
    {"dgx-h100",
     "--op all_reduce --mesh pp=2,dp=3,tp=2 --dimension dp,tp --bytes 1G",
     {.ranks = 6, .bytes = GIB, .stride = 1, .siblings = 2}},
    {"gb200-nvl72",
     "--op all_reduce --ranks 64 --bytes 1G --ranks-per-domain 16",
     {.ranks = 64, .bytes = GIB, .ranks_per_domain = 16}},
    {"dgx-h100",
     "--op p2p --ranks 16 --bytes 1G --source 1 --destination 2",
     {.op = MODEL_P2P, .ranks = 16, .bytes = GIB, .source = 1, .destination = 2}},
    {"dgx-h100",
     "--op p2p --nodes 2 --bytes 1G",
     {.op = MODEL_P2P, .ranks = 2, .nodes = 2, .bytes = GIB}},
    {"dgx-h100",
     "--op alltoall --ranks 32 --bytes 1G --skew 1.5",
     {.op = MODEL_ALLTOALL, .ranks = 32, .bytes = GIB, .skew = 1.5}},
    {"dgx-h100",
     "--op alltoall --ranks 64 --bytes 1G --algorithm fan_out --copies-per-token 8 "
     "--domains-per-token 4",
     {.op = MODEL_ALLTOALL,
      .ranks = 64,
      .bytes = GIB,
      .algorithm = MODEL_ALGORITHM_FAN_OUT,
      .copies_per_token = 8,
      .domains_per_token = 4}},
    {"tpu-v5p",
     "--op all_reduce --ranks 32 --bytes 1G --slice 4x4x8 --axes xz",
     {.ranks = 32, .bytes = GIB, .slice = {4, 4, 8}, .axes = 5}},
    {"tpu-v4",
     "--op alltoall --ranks 128 --bytes 1G --slice 4x4x8 --twisted",
     {.op = MODEL_ALLTOALL, .ranks = 128, .bytes = GIB, .slice = {4, 4, 8}, .twisted = true}},
};

START_TEST(each_flag_reaches_the_query)
{
    char arguments[256];
    snprintf(arguments, sizeof arguments, "predict --system %s %s", questions[_i].system,
             questions[_i].flags);
    model_query query = questions[_i].query;
    query.size = sizeof query;
    model_prediction expected = library_prediction(questions[_i].system, query, NULL);
    const json_t *row = element(json_of(arguments, NULL), "predictions", 0);
    ASSERT_CLOSE(json_number_at(row, "predicted_us"), expected.time_s * 1e6);
    ASSERT_CLOSE(json_number_at(row, "low_us"), expected.low_s * 1e6);
    ASSERT_CLOSE(json_number_at(row, "high_us"), expected.high_s * 1e6);
    ASSERT_CLOSE(json_number_at(row, "bus_bandwidth_bytes_per_s"),
                 expected.bus_bandwidth_bytes_per_s);
}
END_TEST

START_TEST(the_last_setting_wins)
{
    model_override slower = {.name = "network.link.rate", .text = "100 Gb/s"};
    model_query query = query_of(MODEL_ALLTOALL, 64, GIB);
    double set_us = predicted_us(
        ALLTOALL "--ranks 64 --set network.link.rate=50Gbps --set network.link.rate=100Gbps", NULL);
    ASSERT_CLOSE(set_us, library_prediction("dgx-h100", query, &slower).time_s * 1e6);
    ck_assert_double_gt(set_us, 2e6 * library_prediction("dgx-h100", query, NULL).time_s);
}
END_TEST

START_TEST(a_sweep_has_every_size_for_every_system)
{
    const json_t *sweep = json_of(ON_H100 "--system cluster.yaml --op all_gather --ranks 64 "
                                          "--min-bytes 1K --max-bytes 20K --step-factor 4",
                                  NULL);
    ck_assert_uint_eq(json_array_size(json_object_get(sweep, "predictions")), 6);
    for (size_t i = 0; i < 6; i++) {
        const json_t *row = element(sweep, "predictions", i);
        ck_assert_str_eq(json_text_at(row, "system"), i < 3 ? "dgx-h100" : "cluster.yaml");
        ck_assert_int_eq(json_int_at(row, "bytes"), 1024 << (2 * (i % 3)));
    }
}
END_TEST

START_TEST(tables_show_the_same_time)
{
    static const char *const sweeps[] = {
        ON_H100 "--op all_reduce --ranks 8",
        "predict --system dgx-a100 --system dgx-h100 --op all_reduce --ranks 8"};
    model_prediction last =
        library_prediction("dgx-h100", query_of(MODEL_ALL_REDUCE, 8, 8 * GIB), NULL);
    char time_us[32];
    snprintf(time_us, sizeof time_us, " %.2f ", last.time_s * 1e6);
    const char *out = output_of(sweeps[_i], NULL);
    ASSERT_SAYS(out, "busbw");
    ASSERT_SAYS(out, "\n  8589934592 ");
    ASSERT_SAYS(out, time_us);
}
END_TEST

START_TEST(csv_keeps_its_columns)
{
    const char *out = output_of(ALLTOALL "--ranks 16 --format csv", NULL);
    ASSERT_SAYS(out, "system,op,ranks,nodes,bytes,predicted_us,low_us,high_us,latency_us,"
                     "transfer_us,algorithm_bandwidth_bytes_per_s,bus_bandwidth_bytes_per_s,"
                     "algorithm,protocol,limiting_tier,evidence\n"
                     "dgx-h100,alltoall,16,2,1073741824,");
}
END_TEST

START_TEST(a_rank_list_places_the_group)
{
    ASSERT_CLOSE(predicted_us(ALLTOALL "--rank-list '[0, 1, 2-7]'", NULL),
                 predicted_us(ALLTOALL "--ranks 8", NULL));
    const json_t *row = element(json_of(ALLTOALL "--rank-list 0-24:8", NULL), "predictions", 0);
    ck_assert_int_eq(json_int_at(row, "ranks"), 4);
    ck_assert_int_eq(json_int_at(row, "nodes"), 4);
}
END_TEST

START_TEST(a_matrix_weights_the_traffic)
{
    double uneven_us = predicted_us(ALLTOALL "--traffic traffic.csv", NULL);
    ck_assert_double_gt(uneven_us, 1.5 * predicted_us(ALLTOALL "--ranks 4", NULL));
    ASSERT_CLOSE(predicted_us(ALLTOALL "--traffic -",
                              "\xef\xbb\xbf;1,5;1;9;\r\n1;;1;9;\r\n\r\n1;1,5;;9\r\n1;1;1;\r\n"),
                 uneven_us);
}
END_TEST

static const char *const bad_matrices[][2] = {
    {"", "empty"},
    {"1,1,1\n1,1,1\n", "2 rows and 3 columns"},
    {"0,1\n1,1\n1,1\n", "standard input:3: more rows"},
    {"1,1\n1\n", "standard input:2: 1 cell, but"},
    {"a,b\n1,1\n", "standard input:1: the matrix holds only numbers; column 1"},
    {",0,1\n0,0,5\n1,5,0\n", "standard input:1: this row looks like headings"},
    {"0,1\n,0\n", "column 1 is empty"},
    {"1,1\n1,-1\n", "standard input:2: "},
};

START_TEST(a_bad_matrix_is_named)
{
    const command_result *result = run_flitwise(ALLTOALL "--traffic -", bad_matrices[_i][0]);
    ck_assert_int_eq(result->status, 2);
    ASSERT_SAYS(result->err, bad_matrices[_i][1]);
}
END_TEST

START_TEST(each_count_of_ranks_and_each_what_if_has_a_row)
{
    json_t *answers =
        json_of(ON_H100 "--op all_reduce --bytes 1G --ranks 16,64 --set network.nics=1 "
                        "--set network.nics=4 --what-if network.nics=2",
                NULL);
    ck_assert_uint_eq(json_array_size(json_object_get(answers, "predictions")), 4);
    for (size_t i = 0; i < 4; i++) {
        json_t *row = element(answers, "predictions", i);
        model_override nics = {"network.nics", i % 2 ? "2" : "4", 0};
        model_query query = query_of(MODEL_ALL_REDUCE, i < 2 ? 16 : 64, GIB);
        ck_assert_str_eq(json_text_at(row, "system"),
                         i % 2 ? "dgx-h100 network.nics=2" : "dgx-h100");
        ASSERT_CLOSE(json_number_at(row, "predicted_us"),
                     library_prediction("dgx-h100", query, &nics).time_s * 1e6);
    }
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("predict", &tests);
    tcase_add_loop_test(tests, each_flag_reaches_the_query, 0, COUNT_OF(questions));
    tcase_add_test(tests, the_last_setting_wins);
    tcase_add_test(tests, a_sweep_has_every_size_for_every_system);
    tcase_add_loop_test(tests, tables_show_the_same_time, 0, 2);
    tcase_add_test(tests, csv_keeps_its_columns);
    tcase_add_test(tests, a_rank_list_places_the_group);
    tcase_add_test(tests, a_matrix_weights_the_traffic);
    tcase_add_loop_test(tests, a_bad_matrix_is_named, 0, COUNT_OF(bad_matrices));
    tcase_add_test(tests, each_count_of_ranks_and_each_what_if_has_a_row);
    return suite;
}
