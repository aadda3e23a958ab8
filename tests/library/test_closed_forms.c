/* With no software costs, each algorithm and topology gives the textbook's figure. */
#include "harness.h"
#include "machines.h"

#define SIZE_BYTES 1000000000

/* The time of the whole buffer on one link, and on one NIC. */
#define LINK_S (SIZE_BYTES / LINK_BYTES_PER_S)
#define NIC_S  (SIZE_BYTES / NIC_BYTES_PER_S)

#define SOCKETS                                                                                    \
    MACHINE(8, SCALE_UP("root", "topology: switch, size: 4") SCALE_UP("sockets", "topology: "      \
                                                                                 "tree"))
#define CYCLE_OF_4                                                                                 \
    MACHINE(4, SCALE_UP("inner", "topology: graph, matrix: [[0, 1, 0, 1], [1, 0, 1, 0], "          \
                                 "[0, 1, 0, 1], [1, 0, 1, 0]]"))
#define DOMAINS_OF_16 MACHINE(4, SCALE_UP("inner", "topology: switch, size: 16") NETWORK("nics: 4"))
#define FOUR_NICS     MACHINE(8, SWITCH_TIER NETWORK("nics: 4"))

typedef struct closed_form {
    const char *machine;
    model_query query;
    double latency_s;
    double transfer_s;
} closed_form;

/* clang-format off */
static const closed_form on_a_switch[] = {
    /* A ring takes n - 1 steps of 1/n each, and an all-reduce goes round twice. */
    {SWITCH_OF_8, QUERY(ALL_REDUCE, 8, SIZE_BYTES, BY(RING)), 14 * HOP_S, 2 * 7.0 / 8 * LINK_S},
    {SWITCH_OF_8, QUERY(ALL_REDUCE, 5, SIZE_BYTES, BY(RING)), 8 * HOP_S, 2 * 4.0 / 5 * LINK_S},
    {SWITCH_OF_8, QUERY(ALL_REDUCE, 2, SIZE_BYTES), 2 * HOP_S, LINK_S},
    {SWITCH_OF_8, QUERY(ALL_GATHER, 8, SIZE_BYTES), 7 * HOP_S, 7.0 / 8 * LINK_S},
    {SWITCH_OF_8, QUERY(REDUCE_SCATTER, 3, SIZE_BYTES), 2 * HOP_S, 2.0 / 3 * LINK_S},
    /* A pipelined chain moves the buffer once. */
    {SWITCH_OF_8, QUERY(BROADCAST, 8, SIZE_BYTES, BY(RING)), 7 * HOP_S, LINK_S},
    {SWITCH_OF_8, QUERY(REDUCE, 8, SIZE_BYTES, BY(RING)), 7 * HOP_S, LINK_S},
    /* Within a node a tree is a chain up and down, so a middle rank sends the buffer twice. */
    {SWITCH_OF_8, QUERY(ALL_REDUCE, 8, SIZE_BYTES, BY(TREE)), 14 * HOP_S, 2 * LINK_S},
    /* The buffer goes to the switch, and then the rank's 1/n of the result. */
    {SWITCH_OF_8, QUERY(ALL_REDUCE, 8, SIZE_BYTES, BY(NVLS)), HOP_S, 9.0 / 8 * LINK_S},
    /* Rabenseifner: 2 log n steps, with a ring's traffic. */
    {SWITCH_OF_8, QUERY(ALL_REDUCE, 8, SIZE_BYTES, BY(HALVING_DOUBLING)), 6 * HOP_S, 2 * 7.0 / 8 * LINK_S},
    {SWITCH_OF_8, QUERY(ALL_GATHER, 4, SIZE_BYTES, BY(HALVING_DOUBLING)), 2 * HOP_S, 3.0 / 4 * LINK_S},
    {SWITCH_OF_8, QUERY(ALLTOALL, 8, SIZE_BYTES), HOP_S, 7.0 / 8 * LINK_S},
    {SWITCH_OF_8, QUERY(ALLTOALL, 8, SIZE_BYTES, .skew = 1.5), HOP_S, 1.5 * 7 / 8 * LINK_S},
    {SWITCH_OF_8, QUERY(GATHER, 8, SIZE_BYTES), HOP_S, 7.0 / 8 * LINK_S},
    {SWITCH_OF_8, QUERY(SCATTER, 4, SIZE_BYTES), HOP_S, 3.0 / 4 * LINK_S},
    {SWITCH_OF_8, QUERY(SENDRECV, 8, SIZE_BYTES), HOP_S, LINK_S},
    {SWITCH_OF_8, QUERY(P2P, 2, SIZE_BYTES), HOP_S, LINK_S},
    /* A domain that spans hosts needs no NIC. */
    {DOMAINS_OF_16, QUERY(ALL_GATHER, 16, SIZE_BYTES), 15 * HOP_S, 15.0 / 16 * LINK_S},
};

static const closed_form on_direct_links[] = {
    /* Each pair has one link, which carries 1/n in each pass, however many take part. */
    {MESH_OF_8, QUERY(ALL_REDUCE, 8, SIZE_BYTES, BY(DIRECT)), 2 * HOP_S, 2 * LINK_S / 8},
    {MESH_OF_8, QUERY(ALL_REDUCE, 4, SIZE_BYTES, BY(RING)), 6 * HOP_S, 2 * LINK_S / 4},
    {MESH_OF_8, QUERY(ALL_REDUCE, 2, SIZE_BYTES), 2 * HOP_S, LINK_S},
    {MESH_OF_8, QUERY(ALLTOALL, 8, SIZE_BYTES), HOP_S, LINK_S / 8},
    {MESH_OF_8, QUERY(P2P, 8, SIZE_BYTES), HOP_S, LINK_S},
    /* A ring runs each way. A link carries a neighbour's quarter, and half of two others. */
    {CYCLE_OF_4, QUERY(ALL_GATHER, 4, SIZE_BYTES), 3 * HOP_S, 3.0 / 4 * LINK_S / 2},
    {CYCLE_OF_4, QUERY(ALLTOALL, 4, SIZE_BYTES), 2 * HOP_S, LINK_S / 2},
    {CYCLE_OF_4, QUERY(P2P, 4, SIZE_BYTES, .destination = 2), 2 * HOP_S, LINK_S / 2},
    /* 4 x 4 pairs send an eighth each over the link between sockets; a ring crosses it once. */
    {SOCKETS, QUERY(ALLTOALL, 8, SIZE_BYTES), HOP_S, 2 * LINK_S},
    {SOCKETS, QUERY(ALL_GATHER, 8, SIZE_BYTES), 7 * HOP_S, 7.0 / 8 * LINK_S},
};

static const closed_form on_a_torus[] = {
    /* A chip takes in what it lacks through all its links, in as many steps as the diameter. */
    {TORUS_2D, QUERY(ALL_GATHER, 256, SIZE_BYTES), 16 * HOP_S, 255.0 / 256 * LINK_S / 4},
    {TORUS_3D, QUERY(ALL_GATHER, 64, SIZE_BYTES), 6 * HOP_S, 63.0 / 64 * LINK_S / 6},
    {TORUS_3D, QUERY(ALL_REDUCE, 512, SIZE_BYTES), 24 * HOP_S, 2 * 511.0 / 512 * LINK_S / 6},
    /* Without wraparound a corner has half the links. */
    {TORUS_2D, QUERY(ALL_GATHER, 64, SIZE_BYTES), 14 * HOP_S, 63.0 / 64 * LINK_S / 2},
    {TORUS_2D, QUERY(ALL_GATHER, 128, SIZE_BYTES, .slice = {8, 16}), 15 * HOP_S, 127.0 / 128 * LINK_S / 3},
    {TORUS_2D, QUERY(ALL_GATHER, 16, SIZE_BYTES, .slice = {8, 16}, .axes = 2), 8 * HOP_S, 15.0 / 16 * LINK_S / 2},
    {TORUS_2D, QUERY(ALL_GATHER, 8, SIZE_BYTES, .slice = {8, 16}, .axes = 1), 7 * HOP_S, 7.0 / 8 * LINK_S},
    /* Half the chips send half their buffers over the 2 x 16 links of the bisection. */
    {TORUS_2D, QUERY(ALLTOALL, 256, SIZE_BYTES), 16 * HOP_S, 128 * 0.5 * LINK_S / 32},
    /* Between two slices, each chip swaps half of its 1/64 in each pass. */
    {TORUS_3D, QUERY(ALL_REDUCE, 128, SIZE_BYTES, .nodes = 2, BY(TORUS)), 12 * HOP_S + 2 * NIC_HOP_S,
     2 * 63.0 / 64 * LINK_S / 6 + NIC_S / 64},
};

static const closed_form on_a_network[] = {
    /* Eight rings leave a node, each through its own NIC. A shard takes all of its ring's hops but
     * one, and the slowest skips an inner one. */
    {CLUSTER, QUERY(ALL_GATHER, 32, SIZE_BYTES, BY(RING)), 27 * HOP_S + 4 * NIC_HOP_S, 31.0 / 32 * NIC_S / 8},
    {CLUSTER, QUERY(ALL_GATHER, 6, SIZE_BYTES, .nodes = 2), 3 * HOP_S + 2 * NIC_HOP_S, 5.0 / 6 * NIC_S / 3},
    {CLUSTER, QUERY(ALL_GATHER, 5, SIZE_BYTES, .nodes = 2), 2 * HOP_S + 2 * NIC_HOP_S, 4.0 / 5 * NIC_S / 2},
    /* Eight rings of stride 8 get one NIC each, or half of one if a node has four. */
    {CLUSTER, QUERY(ALL_REDUCE, 4, SIZE_BYTES, .stride = 8), 6 * NIC_HOP_S, 2 * 3.0 / 4 * NIC_S},
    {FOUR_NICS, QUERY(ALL_REDUCE, 4, SIZE_BYTES, .stride = 8), 6 * NIC_HOP_S, 2 * 3.0 / 4 * NIC_S * 2},
    {FOUR_NICS, QUERY(ALL_REDUCE, 4, SIZE_BYTES, .stride = 8, .siblings = 1), 6 * NIC_HOP_S, 2 * 3.0 / 4 * NIC_S},
    {DOMAINS_OF_16, QUERY(ALL_GATHER, 16, SIZE_BYTES, .ranks_per_domain = 4), 11 * HOP_S + 4 * NIC_HOP_S,
     15.0 / 16 * NIC_S / 4},
    /* A ring in the node, and then one between nodes on each rank's eighth. */
    {CLUSTER, QUERY(ALL_REDUCE, 32, SIZE_BYTES, BY(HIERARCHICAL)), 14 * HOP_S + 6 * NIC_HOP_S,
     2 * 7.0 / 8 * LINK_S + 2 * 3.0 / 4 * NIC_S / 8},
    /* Between two nodes, each of two trees takes half the buffer up and half down. */
    {FLAT("nics: 1"), QUERY(ALL_REDUCE, 2, SIZE_BYTES, BY(TREE)), 2 * NIC_HOP_S, NIC_S},
    {CLUSTER, QUERY(ALL_REDUCE, 16, SIZE_BYTES, BY(NVLS_TREE)), HOP_S + 2 * NIC_HOP_S, NIC_S / 8},
    {FLAT("nics: 1"), QUERY(ALL_GATHER, 16, SIZE_BYTES, BY(PAT)), 4 * NIC_HOP_S, 15.0 / 16 * NIC_S},
    {FLAT("reduction: true"), QUERY(ALL_REDUCE, 16, SIZE_BYTES, BY(SHARP)), NIC_HOP_S, NIC_S},
    {CLUSTER, QUERY(ALLTOALL, 32, SIZE_BYTES), NIC_HOP_S, 24.0 / 32 * NIC_S},
    /* A token with two copies misses a given one of four nodes with a chance of (3/4)^2. */
    {CLUSTER, QUERY(ALLTOALL, 32, SIZE_BYTES, BY(FAN_OUT), .copies_per_token = 2), HOP_S + NIC_HOP_S,
     3 * (1 - 9.0 / 16) * NIC_S / 2},
    {CLUSTER, QUERY(P2P, 16, SIZE_BYTES, .source = 3, .destination = 7), HOP_S, LINK_S},
    {CLUSTER, QUERY(P2P, 16, SIZE_BYTES, .source = 7, .destination = 8), NIC_HOP_S, NIC_S},
};

static const closed_form on_a_narrowed_network[] = {
    /* 56 of 64 shares leave the rack, through half as many uplinks as NICs. */
    {FLAT("rack: 8, oversubscription: 2:1"), QUERY(ALLTOALL, 64, SIZE_BYTES), NIC_HOP_S, 2 * 56.0 / 64 * NIC_S},
    {FLAT("rack: 8, oversubscription: 2:1"), QUERY(ALLTOALL, 8, SIZE_BYTES), NIC_HOP_S, 7.0 / 8 * NIC_S},
    /* A ring leaves a rack once, so four uplinks are plenty. */
    {FLAT("rack: 8, oversubscription: 2:1"), QUERY(ALL_GATHER, 64, SIZE_BYTES), 63 * NIC_HOP_S, 63.0 / 64 * NIC_S},
    {FLAT("rack: 8, pod: 32, pod_oversubscription: 4"), QUERY(ALLTOALL, 64, SIZE_BYTES), NIC_HOP_S, 4 * 32.0 / 64 * NIC_S},
    {FLAT("rack: 8, routing: static, static_routing_efficiency: 50%"), QUERY(ALLTOALL, 64, SIZE_BYTES), NIC_HOP_S,
     2 * 56.0 / 64 * NIC_S},
    {FLAT("bond: 2, bond_efficiency: 1"), QUERY(P2P, 2, SIZE_BYTES), NIC_HOP_S, NIC_S / 2},
    {FLAT("via: {rate: 4 GB/s}"), QUERY(P2P, 2, SIZE_BYTES), NIC_HOP_S, NIC_S * 10 / 4},
    /* At half load, an M/D/1 queue's mean wait is half its service time. */
    {FLAT("background_load: 50%"), QUERY(P2P, 2, SIZE_BYTES), 1.5 * NIC_HOP_S, 2 * NIC_S},
};
/* clang-format on */

static void check_closed_form(const closed_form *form)
{
    model_prediction got = predict_on(form->machine, &form->query);
    assert_close(got.transfer_s, form->transfer_s);
    assert_close(got.latency_s, form->latency_s);
}

#define CLOSED_FORM_TEST(table)                                                                    \
    START_TEST(textbook_##table)                                                                   \
    {                                                                                              \
        check_closed_form(&(table)[_i]);                                                           \
    }                                                                                              \
    END_TEST

CLOSED_FORM_TEST(on_a_switch)
CLOSED_FORM_TEST(on_direct_links)
CLOSED_FORM_TEST(on_a_torus)
CLOSED_FORM_TEST(on_a_network)
CLOSED_FORM_TEST(on_a_narrowed_network)

START_TEST(a_large_double_binary_tree_sends_the_buffer_twice)
{
    model_query query = QUERY(ALL_REDUCE, 1024, SIZE_BYTES, BY(TREE));
    model_prediction got = predict_on(FLAT("nics: 1"), &query);
    assert_close(got.latency_s, 2 * 10 * NIC_HOP_S);
    ck_assert_double_eq_tol(got.transfer_s / NIC_S, 2, 0.01);
}
END_TEST

START_TEST(a_prediction_says_what_each_tier_carries)
{
    model_query query = QUERY(ALLTOALL, 32, SIZE_BYTES);
    model_prediction got = predict_on(CLUSTER, &query);
    assert_close(got.tier_bytes[0], SIZE_BYTES * 7.0 / 32);
    assert_close(got.tier_bytes[1], SIZE_BYTES * 24.0 / 32);
    assert_close(got.tier_busy_s[0], LINK_S * 7 / 32);
    assert_close(got.tier_busy_s[1], NIC_S * 24 / 32);
    ck_assert_int_eq(got.limiting_tier, 1);
    assert_close(got.algorithm_bandwidth_bytes_per_s, SIZE_BYTES / got.time_s);
    assert_close(got.bus_bandwidth_bytes_per_s, SIZE_BYTES / got.time_s * 31 / 32);
}
END_TEST

START_TEST(bus_factors_follow_nccl_tests)
{
    static const double of_four[] = {1.5, 0.75, 0.75, 0.75, 1, 1, 0.75, 0.75, 1, 1};
    for (int op = 0; op < COUNT_OF(of_four); op++)
        assert_close(model_bus_factor((model_op)op, 4), of_four[op]);
    ck_assert(isnan(model_bus_factor(MODEL_ALL_REDUCE, 0)));
}
END_TEST

static double matrix_transfer_s(const char *machine, int ranks, const double *traffic)
{
    model_system *system = open_system(machine);
    model_query query = QUERY(ALLTOALL, ranks, SIZE_BYTES);
    double transfer_s = predict_members(system, &query, NULL, traffic).transfer_s;
    model_system_close(system);
    return transfer_s;
}

START_TEST(an_uneven_alltoall_waits_for_its_busiest_link)
{
    /* The mean row is the size, so each of the three that send has 4/3 of it. */
    static const double all_to_first[16] = {[4] = 1, [8] = 1, [12] = 1};
    assert_close(matrix_transfer_s(SWITCH_OF_8, 4, all_to_first), 4 * LINK_S);
    assert_close(matrix_transfer_s(MESH_OF_8, 4, all_to_first), 4.0 / 3 * LINK_S);
    static const double to_next[16] = {[1] = 1, [6] = 1, [11] = 1, [12] = 1};
    assert_close(matrix_transfer_s(SWITCH_OF_8, 4, to_next), LINK_S);
    assert_close(matrix_transfer_s(MESH_OF_8, 4, to_next), LINK_S);
    assert_close(matrix_transfer_s(CYCLE_OF_4, 4, to_next), LINK_S);
}
END_TEST

START_TEST(an_uneven_alltoall_pays_for_the_uplinks_that_it_crosses)
{
    static const char racks_of_2[] = FLAT("rack: 2, oversubscription: 4");
    static const double within_racks[16] = {[1] = 1, [4] = 1, [11] = 1, [14] = 1};
    static const double across_racks[16] = {[2] = 1, [7] = 1, [8] = 1, [13] = 1};
    assert_close(matrix_transfer_s(racks_of_2, 4, within_racks), NIC_S);
    assert_close(matrix_transfer_s(racks_of_2, 4, across_racks), 4 * NIC_S);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests;
    Suite *suite = suite_of("closed forms", &tests);
    add_table_test(tests, textbook_on_a_switch, on_a_switch);
    add_table_test(tests, textbook_on_direct_links, on_direct_links);
    add_table_test(tests, textbook_on_a_torus, on_a_torus);
    add_table_test(tests, textbook_on_a_network, on_a_network);
    add_table_test(tests, textbook_on_a_narrowed_network, on_a_narrowed_network);
    tcase_add_test(tests, a_large_double_binary_tree_sends_the_buffer_twice);
    tcase_add_test(tests, a_prediction_says_what_each_tier_carries);
    tcase_add_test(tests, bus_factors_follow_nccl_tests);
    tcase_add_test(tests, an_uneven_alltoall_waits_for_its_busiest_link);
    tcase_add_test(tests, an_uneven_alltoall_pays_for_the_uplinks_that_it_crosses);
    return suite;
}
