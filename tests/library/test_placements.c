/* Placements where a plausible shortcut gives a planner a bargain that is not there. */
#include "harness.h"

static double time_on(const char *system, model_query query)
{
    return predict_on(system, &query).time_s;
}

static double network_bytes(const char *system, model_query query)
{
    return predict_on(system, &query).tier_bytes[1];
}

START_TEST(a_stride_that_leaves_the_domain_crosses_the_network)
{
    /* 128, 96 and 108 GPUs do not fit in a domain of 72; 72 do. */
    ck_assert(network_bytes("gb200-nvl72", (model_query)QUERY(P2P, 2, GIB, .stride = 64)) > 0);
    ck_assert(network_bytes("gb200-nvl72", (model_query)QUERY(ALL_REDUCE, 3, GIB, .stride = 32)) >
              0);
    ck_assert(network_bytes("gb200-nvl72", (model_query)QUERY(ALLTOALL, 18, GIB, .stride = 6)) > 0);
    ck_assert(network_bytes("gb200-nvl72", (model_query)QUERY(ALLTOALL, 12, GIB, .stride = 6)) ==
              0);
    ck_assert(network_bytes("dgx-h100", (model_query)QUERY(ALL_REDUCE, 2, GIB, .stride = 6)) > 0);
}
END_TEST

START_TEST(a_pcie_link_carries_the_traffic_to_the_nic_too)
{
    static const double PCIE4_BYTES_PER_S = 31.5e9;
    double time_s = time_on("extends: pcie-gen4\nlibrary: ideal\nnetwork.through_root: off",
                            (model_query)QUERY(ALL_GATHER, 4, GIB, .stride = 4, .siblings = 1));
    ck_assert_double_le(0.75 * GIB / time_s, PCIE4_BYTES_PER_S);
}
END_TEST

START_TEST(more_nics_never_slow_a_pair_or_outrun_its_slot)
{
    static const double PCIE5_BYTES_PER_S = 63.1e9;
    static const char *const counts[] = {"3", "8", "9", "12", "16", "17"};
    model_system *preset = open_system("extends: dgx-h100\nlibrary: ideal");
    model_query query = QUERY(P2P, 16, GIB);
    double fewer_s = INFINITY;
    for (size_t i = 0; i < sizeof counts / sizeof *counts; i++) {
        model_system *system = derive(preset, "network.nics", counts[i]);
        double time_s = predict(system, &query).time_s;
        ck_assert_double_le(time_s, fewer_s * (1 + 1e-12));
        ck_assert_double_le(GIB / time_s, PCIE5_BYTES_PER_S);
        fewer_s = time_s;
        model_system_close(system);
    }
    model_system_close(preset);
}
END_TEST

START_TEST(a_prime_number_of_cubes_is_no_long_row)
{
    /* 17 cubes get the 18 of an 8x12x12 slice. */
    assert_close(
        time_on("tpu-v5p", (model_query)QUERY(ALLTOALL, 17 * 64, GIB)),
        time_on("tpu-v5p", (model_query)QUERY(ALLTOALL, 17 * 64, GIB, .slice = {8, 12, 12})));
}
END_TEST

START_TEST(a_diagonal_of_a_torus_is_no_quicker_than_a_row)
{
    static const int row[] = {0, 1, 2, 3};
    static const int diagonal[] = {0, 21, 42, 63};
    model_system *system = open_system("tpu-v5p");
    model_query query = QUERY(ALL_REDUCE, 4, GIB, .slice = {4, 4, 4});
    ck_assert_double_ge(predict_members(system, &query, diagonal, NULL).time_s,
                        predict_members(system, &query, row, NULL).time_s);
    model_system_close(system);
}
END_TEST

START_TEST(a_large_send_has_the_latency_of_a_smaller_one)
{
    model_query large = QUERY(P2P, 8, 16 * GIB);
    model_query smaller = QUERY(P2P, 8, GIB / 64);
    ck_assert_double_lt(predict_on("dgx-h100", &large).latency_s,
                        2 * predict_on("dgx-h100", &smaller).latency_s);
}
END_TEST

START_TEST(an_algorithm_that_no_run_used_is_not_called_measured)
{
    model_query query = QUERY(ALL_REDUCE, 16, GIB);
    ck_assert_int_eq(predict_on("dgx-h100", &query).evidence, MODEL_EVIDENCE_MEASURED);
    query.algorithm = MODEL_ALGORITHM_SHARP;
    ck_assert_int_eq(predict_on("dgx-h100", &query).evidence, MODEL_EVIDENCE_EXTRAPOLATED);
}
END_TEST

START_TEST(a_setting_that_could_do_nothing_is_refused)
{
    model_system *system = open_system("dgx-h100");
    model_system *torus = open_system("tpu-v5e");
    model_system *derived = NULL;
    model_override staged = {"nvlink.peer_access", "off", 0};
    model_query skewed = QUERY(ALL_REDUCE, 8, GIB, .skew = 2);
    model_query flat_axis = QUERY(ALL_REDUCE, 16, GIB, .slice = {16, 16}, .axes = 4);
    ck_assert_int_eq(model_system_derive(system, &staged, 1, &derived, NULL),
                     MODEL_ERROR_DESCRIPTION);
    ck_assert_int_eq(model_query_check(system, &skewed, NULL), MODEL_ERROR_ARGUMENT);
    ck_assert_int_eq(model_query_check(torus, &flat_axis, NULL), MODEL_ERROR_PLACEMENT);
    model_system_close(torus);
    model_system_close(system);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("placements", &tests);
    tcase_add_test(tests, a_stride_that_leaves_the_domain_crosses_the_network);
    tcase_add_test(tests, a_pcie_link_carries_the_traffic_to_the_nic_too);
    tcase_add_test(tests, more_nics_never_slow_a_pair_or_outrun_its_slot);
    tcase_add_test(tests, a_prime_number_of_cubes_is_no_long_row);
    tcase_add_test(tests, a_diagonal_of_a_torus_is_no_quicker_than_a_row);
    tcase_add_test(tests, a_large_send_has_the_latency_of_a_smaller_one);
    tcase_add_test(tests, an_algorithm_that_no_run_used_is_not_called_measured);
    tcase_add_test(tests, a_setting_that_could_do_nothing_is_refused);
    return suite;
}
