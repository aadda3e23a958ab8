/* Jobs of several nodes on the double: NVLink domains, and nodes that are broken. */
#include "calibrate/on_double.h"

#include "measure/support/allocate.h"

#define TINY "--probe nccl --max-bytes 64 "

static const char *on_racks(const char *cliques, const char *fault, const char *system)
{
    return text_printf("GPU_DOUBLE_CLIQUES=%s %s", cliques, with_double(fault, system));
}

static int nodes_left_out(void)
{
    const json_t *nodes = recorded("nodes");
    int count = 0;
    for (size_t i = 0; i < json_array_size(nodes); i++)
        count += json_is_true(json_object_get(json_array_get(nodes, i), "left_out"));
    return count;
}

static int most_nodes_timed(void)
{
    const sample_list *all = measured();
    int most = 0;
    for (size_t i = 0; i < all->count; i++)
        most = all->items[i].timing.query.nodes > most ? all->items[i].timing.query.nodes : most;
    return most;
}

/* The launcher deals the nodes of two racks in turn. The links are so slow that 1 MiB shows their
 * rates. The short budget, on the double's clock, halves the sizes and so the cost of the fit. */
START_TEST(two_racks_are_told_apart_and_their_rates_recovered)
{
    write_text("true.yaml", "extends: gb200-nvl72\nnvlink.size: 8\n"
                            "nvlink.link.efficiency: 0.05\nnetwork.link.efficiency: 0.2\n");
    outcome result =
        launched((launch){"--probe nccl --max-bytes 1MiB --time-budget 5s", .ranks = 4,
                          .ranks_per_node = 1, .settings = on_racks("0101", "", "true.yaml")});
    ASSERT_HAS(result.err, "[1/3] nccl: 4 ranks on 4 nodes in 2 NVLink domains");
    ASSERT_HAS(result.err, "2 ranks on 2 nodes in 1 NVLink domain");
    ck_assert_int_eq(nodes_left_out(), 0);
    ck_assert_double_eq(value_of("out/base.yaml", "nvlink.size"), 8);
    ck_assert_uint_eq(assert_collectives_are("true.yaml"), 3);
    for (int nodes = 2; nodes <= 4; nodes += 2)
        for (model_op op = MODEL_ALL_REDUCE; op <= MODEL_ALLTOALL; op++) {
            model_query query = {sizeof query, op, nodes, 1 << 30, .nodes = nodes};
            ASSERT_WITHIN(prediction_for("out/system.yaml", query).time_s,
                          prediction_for("true.yaml", query).time_s, 0.03);
        }
}
END_TEST

static const struct {
    const char *cliques;
    const char *fault;
    const char *settings;
    int domain_gpus;
    int nodes_timed;
    const char *says;
} racks[] = {
    {"000", "", "", 72, 3, "3 nodes in 1 NVLink domain"},
    {"100", "", "", 8, 3, "3 nodes in 2 NVLink domains"},
    {"001", "", "NCCL_MNNVL_ENABLE=0", 4, 3, "3 ranks on 3 nodes\n"},
    {"000", "off_fabric@node1", "", 72, 2, "node1 is left out: its GPU has not joined"},
    {"000", "no_nvml", "", 72, 3, "3 ranks on 3 nodes\n"},
};

START_TEST(the_base_has_the_domain_that_nccl_would_use)
{
    const char *settings = text_printf("%s %s", racks[_i].settings,
                                       on_racks(racks[_i].cliques, racks[_i].fault, "gb200-nvl72"));
    ASSERT_HAS(launched((launch){TINY, .ranks = 3, .ranks_per_node = 1, .settings = settings}).err,
               racks[_i].says);
    ck_assert_double_eq(value_of("out/base.yaml", "nvlink.size"), racks[_i].domain_gpus);
    ck_assert_int_eq(most_nodes_timed(), racks[_i].nodes_timed);
    ck_assert_int_eq(nodes_left_out(), strchr(racks[_i].fault, '@') != NULL);
    assert_collectives_are("gb200-nvl72");
}
END_TEST

/* The model would take 4 and 2 ranks for 3 and 3. */
START_TEST(nodes_that_no_even_group_can_hold_are_counted)
{
    outcome result = launched((launch){TINY "--dry-run", .ranks = 6, .ranks_per_node = 2,
                                       .settings = on_racks("001", "", "gb200-nvl72")});
    ASSERT_HAS(result.err, "the largest group has 2 of the 3 nodes");
}
END_TEST

START_TEST(a_given_clique_replaces_that_of_the_rack)
{
    const char *settings =
        text_printf("NCCL_MNNVL_CLIQUE_ID=0x7 %s", on_racks("01", "", "gb200-nvl72"));
    ASSERT_HAS(
        launched((launch){TINY "--dry-run", .ranks = 2, .ranks_per_node = 1, .settings = settings})
            .out,
        "2 nodes in 1 NVLink domain");
}
END_TEST

static const char *const broken_nodes[][2] = {
    {"no_driver@node0", "node0 is left out: there is no NVIDIA driver"},
    {"full_gpu@node2", "node2 is left out: GPU 3 has only 900 MiB of free memory"}};

START_TEST(one_broken_node_of_four_is_named_and_the_others_are_measured)
{
    outcome result = run_on_double(broken_nodes[_i][0], (launch){"--probe cuda,nccl --max-bytes 64",
                                                                 .ranks = 4, .ranks_per_node = 1});
    ASSERT_HAS(result.err, broken_nodes[_i][1]);
    ASSERT_HAS(result.err, "nccl: 3 ranks on 3 nodes");
    ASSERT_HAS(result.err, "cuda: GPU 0 and pinned memory");
    ASSERT_HAS(result.out, "sees 8 GPUs");
    ck_assert_int_eq(nodes_left_out(), 1);
    ck_assert_int_eq(most_nodes_timed(), 3);
    ASSERT_HAS(json_text_at(recorded("versions"), "nccl"), "2.");
    ASSERT_HAS(read_text("out/base.yaml"), "extends: dgx-h100");
    ASSERT_HAS(read_text("out/system.yaml"), "Fitted to");
}
END_TEST

START_TEST(a_node_that_lacks_a_gpu_does_not_cost_the_others_one)
{
    outcome result =
        run_on_double("one_gpu@node1", (launch){TINY "--dry-run", .ranks = 6, .ranks_per_node = 2});
    ASSERT_HAS(result.err, "node1 is left out: its ranks have 1 GPU");
    ASSERT_HAS(result.out, "4 ranks on 2 nodes");
}
END_TEST

START_TEST(it_stops_when_no_node_is_left)
{
    ASSERT_HAS(run_on_double("full_gpu", (launch){TINY, 2, .ranks = 2, .ranks_per_node = 1}).err,
               "the nccl probe cannot run: GPU 3 has only 900 MiB");
}
END_TEST

static const char *const failed_starts[][2] = {{"no_imex", "on node0, ncclCommInitRank failed"},
                                               {"no_route", "the first all_reduce failed"}};

START_TEST(the_rest_is_measured_if_nccl_cannot_join_the_nodes)
{
    outcome result =
        run_on_double(failed_starts[_i][0], (launch){"--probe cuda,nccl --max-bytes 64", 1,
                                                     .ranks = 4, .ranks_per_node = 2});
    ASSERT_HAS(result.err, "4 ranks on 2 nodes is not timed");
    ASSERT_HAS(result.err, failed_starts[_i][1]);
    ck_assert_int_eq(most_nodes_timed(), 1);
    const char *rows = read_text("out/measurements.csv");
    ck_assert(strstr(rows, ",cuda,") && strstr(rows, ",nccl,"));
    ASSERT_HAS(read_text("out/system.yaml"), "Fitted to");
}
END_TEST

START_TEST(a_node_that_nccl_cannot_reach_is_left_out)
{
    outcome result = run_on_double("no_route", (launch){TINY, .ranks = 3, .ranks_per_node = 1});
    ASSERT_HAS(result.err, "node0 is down or does not answer");
    ck_assert_int_eq(nodes_left_out(), 1);
    ck_assert_int_eq(most_nodes_timed(), 2);
}
END_TEST

START_TEST(no_node_is_blamed_if_nccl_joins_none)
{
    outcome result = run_on_double("no_imex", (launch){TINY, 1, .ranks = 3, .ranks_per_node = 1});
    ASSERT_HAS(result.err, "nothing was measured");
    ck_assert_uint_eq(json_array_size(recorded("slow")), 0);
}
END_TEST

START_TEST(the_whole_job_comes_before_groups_that_are_slow_to_start)
{
    outcome result = run_on_double(
        "slow_to_start", (launch){TINY "--time-budget 28s", .ranks = 4, .ranks_per_node = 2});
    ASSERT_HAS(result.err, "no time was left for 1 task");
    ck_assert_int_eq(measured()->items->timing.query.ranks, 4);
}
END_TEST

START_TEST(a_warning_of_other_nodes_is_printed_once)
{
    write_text("0.conf", "");
    write_text("1.conf", "export NCCL_DEBUG=WARN\n");
    const char *settings = text_printf("%s NCCL_CONF_FILE=$((OMPI_COMM_WORLD_RANK > 0)).conf",
                                       with_double("", "dgx-h100"));
    outcome result =
        launched((launch){TINY "--dry-run", .ranks = 3, .ranks_per_node = 1, .settings = settings});
    ASSERT_HAS(result.err, "warning: node1: 1.conf:1: NCCL reads a bare NAME=value");
    ck_assert_ptr_null(strstr(result.err, "node2: 1.conf"));
}
END_TEST

Suite *make_suite(void)
{
    require_double();
    if (!has_mpirun())
        skip_suite("it needs Open MPI");
    Suite *suite = suite_create("run on several nodes");
    TCase *tests = scratch_case(suite, "nodes");
    tcase_add_test(tests, two_racks_are_told_apart_and_their_rates_recovered);
    tcase_add_loop_test(tests, the_base_has_the_domain_that_nccl_would_use, 0, COUNT_OF(racks));
    tcase_add_test(tests, nodes_that_no_even_group_can_hold_are_counted);
    tcase_add_test(tests, a_given_clique_replaces_that_of_the_rack);
    tcase_add_loop_test(tests, one_broken_node_of_four_is_named_and_the_others_are_measured, 0,
                        COUNT_OF(broken_nodes));
    tcase_add_test(tests, a_node_that_lacks_a_gpu_does_not_cost_the_others_one);
    tcase_add_test(tests, it_stops_when_no_node_is_left);
    tcase_add_loop_test(tests, the_rest_is_measured_if_nccl_cannot_join_the_nodes, 0,
                        COUNT_OF(failed_starts));
    tcase_add_test(tests, a_node_that_nccl_cannot_reach_is_left_out);
    tcase_add_test(tests, no_node_is_blamed_if_nccl_joins_none);
    tcase_add_test(tests, the_whole_job_comes_before_groups_that_are_slow_to_start);
    tcase_add_test(tests, a_warning_of_other_nodes_is_printed_once);
    return suite;
}
