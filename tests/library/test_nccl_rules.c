/* The rules by which NCCL picks an algorithm and a protocol, and the limits that it meets. */
#include "harness.h"
#include "machines.h"

static model_protocol protocol_on(const char *system, const model_query *query)
{
    return predict_on(system, query).protocol;
}

START_TEST(ll128_does_not_reach_a_nic_through_a_cpu)
{
    model_query query = QUERY(ALL_GATHER, 16, 4 * MIB);
    ck_assert_int_ne(protocol_on("perlmutter", &query), MODEL_PROTOCOL_LL128);
    ck_assert_int_eq(protocol_on("{extends: perlmutter, library.ll128.through_root: on}", &query),
                     MODEL_PROTOCOL_LL128);
}
END_TEST

START_TEST(only_small_local_sends_use_ll)
{
    model_query query = QUERY(SENDRECV, 8, 1024);
    ck_assert_int_eq(protocol_on("dgx-h100", &query), MODEL_PROTOCOL_LL);
    query.bytes = 16 * MIB;
    ck_assert_int_eq(protocol_on("dgx-h100", &query), MODEL_PROTOCOL_SIMPLE);
    query = (model_query)QUERY(SENDRECV, 16, 1024);
    ck_assert_int_eq(protocol_on("dgx-h100", &query), MODEL_PROTOCOL_SIMPLE);
}
END_TEST

START_TEST(a_long_ring_is_the_last_choice_for_fp8)
{
    model_query query = QUERY(ALL_REDUCE, 8, 8 * GIB, .datatype = MODEL_DATATYPE_FP8);
    ck_assert_int_eq(predict_on("dgx-h100", &query).algorithm, MODEL_ALGORITHM_RING);
    query.ranks = 16;
    ck_assert_int_eq(predict_on("dgx-h100", &query).algorithm, MODEL_ALGORITHM_TREE);
    query.op = MODEL_REDUCE_SCATTER;
    ck_assert_int_eq(predict_on("dgx-h100", &query).algorithm, MODEL_ALGORITHM_RING);
    query.nodes = 16;
    ck_assert_int_eq(predict_on("dgx-h100", &query).algorithm, MODEL_ALGORITHM_PAT);
}
END_TEST

START_TEST(nvls_gathers_from_at_most_32_ranks)
{
    model_system *system = open_system("gb200-nvl72");
    model_query query = QUERY(ALL_GATHER, 32, GIB, BY(NVLS));
    ck_assert_int_eq(model_query_check(system, &query, NULL), MODEL_OK);
    query.ranks = 36;
    ck_assert_int_ne(model_query_check(system, &query, NULL), MODEL_OK);
    model_system_close(system);
}
END_TEST

START_TEST(a_tree_has_one_chain_for_each_nic)
{
    static const char machine[] =
        MACHINE(8, SWITCH_TIER NETWORK("nics: 4")) "library.tree_rate: 5 GB/s\n";
    model_query query = QUERY(ALL_REDUCE, 16, GIB, BY(TREE));
    assert_close(predict_on(machine, &query).transfer_s, 2.0 * GIB / (4 * 5e9));
}
END_TEST

/* What the busiest node sends in both trees together, counted from their shapes. */
static const struct {
    int nodes;
    double halves;
} double_trees[] = {{2, 2}, {3, 3}, {4, 4}, {64, 4}};

START_TEST(the_busiest_node_limits_a_double_tree)
{
    int nodes = double_trees[_i].nodes;
    double busiest_s = double_trees[_i].halves / 2 * GIB / (8 * NIC_BYTES_PER_S);
    model_query query = QUERY(ALL_REDUCE, 8 * nodes, GIB, BY(NVLS_TREE));
    model_prediction got = predict_on(CLUSTER "library.balanced_trees: off\n", &query);
    assert_close(got.transfer_s, busiest_s);
    assert_close(got.tier_bytes[1], 2.0 * (nodes - 1) / nodes * GIB / 8);
    query = (model_query)QUERY(ALL_REDUCE, nodes, GIB, BY(TREE));
    assert_close(predict_on(FLAT("nics: 1") "library.balanced_trees: off\n", &query).transfer_s,
                 8 * busiest_s);
}
END_TEST

START_TEST(ranks_without_peer_access_share_host_memory)
{
    static const char machine[] =
        MACHINE(4, "  root: {topology: switch, peer_access: off, "
                   "link: {role: host, rate: 100 GB/s, staging.rate: 40 GB/s}}\n");
    model_query query = QUERY(SENDRECV, 4, GIB);
    assert_close(predict_on(machine, &query).transfer_s, 4.0 * GIB / 40e9);
    model_query pairs = QUERY(SENDRECV, 2, GIB, .stride = 2, .siblings = 2);
    assert_close(predict_on(machine, &pairs).transfer_s, 4.0 * GIB / 40e9);
    query.op = MODEL_BROADCAST;
    assert_close(predict_on(machine, &query).transfer_s, 3.0 * GIB / 40e9);
}
END_TEST

#define SLOW_WHEN_ALONE(keys)                                                                      \
    MACHINE(2, SWITCH_TIER NETWORK(                                                                \
                   "nics: 2, via: {rate: 100 GB/s, transport.lone_efficiency: 0.5}, " keys))       \
    "library.pays_transport: on\n"

START_TEST(a_lone_rank_loses_only_through_a_cpu)
{
    model_query query = QUERY(ALL_REDUCE, 2, GIB, .nodes = 2);
    double nic_s = GIB / NIC_BYTES_PER_S;
    assert_close(predict_on(SLOW_WHEN_ALONE("through_root: off"), &query).transfer_s, nic_s);
    assert_close(predict_on(SLOW_WHEN_ALONE("through_root: on"), &query).transfer_s, 2 * nic_s);
}
END_TEST

/* Leaves of 16 ports have 8 facing down, and their uplinks carry a quarter of what those do. */
#define RACKS_OF(keys)                                                                             \
    MACHINE(4, SWITCH_TIER NETWORK("nics: 1, link.radix: 16, oversubscription: 4, " keys))

START_TEST(a_rack_has_a_leaf_port_for_each_accelerator)
{
    model_query query = QUERY(ALLTOALL, 16, GIB);
    /* With a port for each NIC, the four nodes share a rack, and only their NICs limit them. */
    double nic_s = 4 * (12.0 / 16) * GIB / NIC_BYTES_PER_S;
    assert_close(predict_on(RACKS_OF("rack_follows_nics: on"), &query).transfer_s, nic_s);
    /* Otherwise a rack is two nodes. Its 8 ranks send half their bytes up half a NIC's rate. */
    assert_close(predict_on(RACKS_OF("rack_follows_nics: off"), &query).transfer_s,
                 8 * 0.5 * GIB / (0.5 * NIC_BYTES_PER_S));
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("nccl_rules", &tests);
    tcase_add_test(tests, ll128_does_not_reach_a_nic_through_a_cpu);
    tcase_add_test(tests, only_small_local_sends_use_ll);
    tcase_add_test(tests, a_long_ring_is_the_last_choice_for_fp8);
    tcase_add_test(tests, nvls_gathers_from_at_most_32_ranks);
    tcase_add_test(tests, a_tree_has_one_chain_for_each_nic);
    tcase_add_loop_test(tests, the_busiest_node_limits_a_double_tree, 0, COUNT_OF(double_trees));
    tcase_add_test(tests, ranks_without_peer_access_share_host_memory);
    tcase_add_test(tests, a_lone_rank_loses_only_through_a_cpu);
    tcase_add_test(tests, a_rack_has_a_leaf_port_for_each_accelerator);
    return suite;
}
