/* `calibrate check` on timings of systems with planted faults. */
#include "calibrate/synthetic.h"

#define CHECK "check --system cluster.yaml "

static const sweep NOISY = {
    "all_reduce all_gather sendrecv", {8, 16, 32}, 3, 33, .noise = 0.05, .outlier_every = 23};

/* The intervals are fixed, so that a refit of the stock ones moves no limit here. */
static void write_cluster(const char *more)
{
    write_text(
        "cluster.yaml",
        text_printf(
            "extends: dgx-h100\n%s"
            "library.interval: {latency: 0.1, transfer: 0.04, network: 0.52, extrapolated: 1}\n",
            more));
}

START_TEST(noise_and_outliers_are_healthy)
{
    write_cluster("");
    write_sweep("t.csv", "cluster.yaml", NOISY);
    ASSERT_HAS(expect_status(0, CHECK "t.csv").out, "Verdict against cluster: healthy");
}
END_TEST

static const struct {
    const char *change;
    const char *cause;
    const char *detail;
} faults[] = {
    {"network: {link: {extends: tcp-100g, rate: 25 Gb/s}, nics: 1}", "sockets",
     "network.link.rate"},
    {"network.nics: 3", "nics", "network.nics 3, not 8"},
    {"network.via.lanes: 8", "pcie", "network.via.rate"},
    {"network.gpudirect: off", "gpudirect", ""},
    {"algorithms: {nvls: off, nvls_tree: off}", "nvls", ""},
    {"nvlink.links: 6", "scale_up", "nvlink.link.efficiency"},
    {"network.link.latency: 40 us", "latency", "network.link.latency"},
    {"library.launch: 100 us", "launch", "library.launch"},
};

START_TEST(a_planted_fault_is_ranked_first)
{
    /* With slow rings, losing the switch's reduction is a plain loss. */
    write_cluster(strcmp(faults[_i].cause, "nvls") == 0
                      ? "library.ring.efficiency: 0.5\nalgorithms.tree: off\n"
                      : "");
    write_sweep("t.csv", text_printf("extends: ./cluster.yaml\n%s", faults[_i].change), NOISY);
    const char *first = strstr(expect_status(1, CHECK "--format json t.csv").out, "\"cause\": ");
    ck_assert_ptr_nonnull(first);
    const char *entry = text_printf("%.200s", first);
    ASSERT_HAS(entry, text_printf("\"cause\": \"%s\"", faults[_i].cause));
    ASSERT_HAS(entry, faults[_i].detail);
    ASSERT_HAS(expect_status(1, CHECK "t.csv").out, "What to look at next");
}
END_TEST

START_TEST(a_large_correction_does_not_hide_that_the_bandwidth_was_tested)
{
    write_text("cluster.yaml", "extends: dgx-h100\nlibrary.correction.curves: |\n"
                               "  all_reduce ranks=16 nodes=2 scale=1 from=1073741824 3 3 3\n");
    write_sweep("t.csv", "cluster.yaml", (sweep){"all_reduce", {16}, 20, .last_power = 32});
    ASSERT_HAS(expect_status(0, CHECK "t.csv").out, "Verdict against cluster: healthy");
}
END_TEST

START_TEST(one_bad_run_among_good_ones_is_found)
{
    write_cluster("");
    const sweep pair = {"all_reduce", {16}, 20, .last_power = 33};
    for (int i = 0; i < 5; i++)
        write_sweep(text_printf("%d.csv", i),
                    i == 3 ? "extends: dgx-h100\nnetwork.nics: 2" : "dgx-h100", pair);
    outcome result = expect_status(1, CHECK "0.csv 1.csv 2.csv 3.csv 4.csv");
    ASSERT_HAS(result.out, "degraded, on 1 of 5 curves");
    ASSERT_HAS(result.out, "network.nics 2, not 8");
}
END_TEST

START_TEST(one_bad_table_among_good_ones_in_a_file_is_found)
{
    write_cluster("");
    const sweep pair = {"all_reduce", {16}, 25, .last_power = 33};
    const char *good = sweep_rows("dgx-h100", pair);
    const char *bad = sweep_rows("extends: dgx-h100\nnetwork.nics: 2", pair);
    write_text("scan.csv", text_printf(SWEEP_HEADER "%s%s%s", good, bad, good));
    outcome result = expect_status(1, CHECK "scan.csv");
    ASSERT_HAS(result.out, "degraded, on 1 of 3 curves");
    ASSERT_HAS(result.out, "network.nics 2, not 8");
}
END_TEST

static double collapse(double time_s, int64_t bytes)
{
    return bytes >= INT64_C(1) << 32 ? 10 * time_s : time_s;
}

START_TEST(a_collapse_at_the_largest_sizes_is_found)
{
    write_cluster("");
    write_sweep("t.csv", "dgx-h100", (sweep){"all_reduce", {16}, 3, 33, .distort = collapse});
    ASSERT_HAS(expect_status(1, CHECK "t.csv").out,
               "10.0 times as long as expected at the largest sizes");
}
END_TEST

/* Both are within the limit, which is 2.5 here. Only the first is just what a definite fault costs.
 */
START_TEST(a_slowdown_within_the_limit_is_degraded_only_if_a_definite_fault_explains_it)
{
    write_text("cluster.yaml",
               "extends: dgx-h100\nlibrary.interval: {latency: 0.5, transfer: 0.5, network: 0}");
    write_sweep("nics.csv", "extends: dgx-h100\nnetwork.nics: 4",
                (sweep){"all_gather", {32}, 20, .last_power = 33});
    ASSERT_HAS(expect_status(1, CHECK "nics.csv").out, "network.nics 4, not 8");
    write_sweep("link.csv", "extends: dgx-h100\nnvlink.links: 9",
                (sweep){"all_gather", {8}, 20, .last_power = 33});
    outcome result = expect_status(0, CHECK "link.csv");
    ASSERT_HAS(result.out, "slower than usual");
    ASSERT_HAS(result.out, "a slow scale-up link");
}
END_TEST

START_TEST(timings_that_say_nothing_of_the_system_are_left_out)
{
    static const char *const cases[][2] = {
        {"all_reduce,1,1073741824,9000,", "one rank"},
        {"all_reduce,8,1073741824,9000,rccl", "system's library is nccl"},
        {"p2p,2,16,10,cuda", "the cost of starting a copy"}};
    outcome result = run_calibrate("check --system dgx-h100 -",
                                   text_printf("op,ranks,bytes,time_us,layer\n%s", cases[_i][0]));
    ck_assert_int_eq(result.status, 3);
    ASSERT_HAS(result.err, cases[_i][1]);
    ASSERT_HAS(result.err, "may be cut off");
    ASSERT_HAS(result.out, "every timing was left out");
}
END_TEST

START_TEST(too_little_data_is_not_called_healthy)
{
    write_cluster("");
    write_sweep("two.csv", "dgx-h100", (sweep){"all_reduce", {16}, 30, .last_power = 31});
    write_sweep("small.csv", "dgx-h100", (sweep){"all_reduce", {16}, 3, .last_power = 12});
    write_sweep("scattered.csv", "dgx-h100",
                (sweep){"all_reduce", {8, 16, 32}, 30, .last_power = 30});
    write_text("mpi.csv", "op,ranks,bytes,time_us,layer\nall_reduce,2,8,1,mpi\n");
    write_sweep("few.csv", "dgx-h100", (sweep){"all_reduce", {16}, 10, .last_power = 11});
    expect_status(0, CHECK "two.csv");
    ASSERT_HAS(expect_status(3, CHECK "few.csv").out, "too little data");
    expect_status(3, CHECK "small.csv");
    expect_status(3, CHECK "mpi.csv");
    expect_status(0, CHECK "scattered.csv");

    write_sweep("node.csv", "dgx-h100", (sweep){"all_reduce", {8}, 20, .last_power = 33});
    write_sweep("slow.csv", "extends: dgx-h100\nlibrary.launch: 1 ms",
                (sweep){"all_reduce", {16}, 10, .last_power = 11});
    ASSERT_HAS(expect_status(0, CHECK "node.csv few.csv").out, "2 timings could not be judged");
    ASSERT_HAS(expect_status(3, CHECK "node.csv slow.csv").out, "is slow; sweep its sizes");
}
END_TEST

START_TEST(a_port_is_held_to_its_own_rate)
{
    /* This system has four ports of 100 Gb/s for each accelerator, and the tool times one. */
    const char *header = "op,ranks,nodes,bytes,time_us,layer,mode\np2p,2,2,1000000,";
    const char *check = "check --system aws-p5 -";
    ck_assert_int_eq(run_calibrate(check, text_printf("%s85,verbs,stream\n", header)).status, 0);
    ck_assert_int_eq(run_calibrate(check, text_printf("%s170,verbs,stream\n", header)).status, 1);
    assert_bad_input(check, text_printf("%s40,verbs,stream\n", header), "allow at most 12.5 GB/s");
}
END_TEST

START_TEST(a_doubled_latency_is_degraded_against_a_calibration)
{
    const char *slow = "extends: dgx-h100\nnetwork.link.latency: 10 us";
    const sweep across = {"all_reduce all_gather", {16, 32}, 8, 32, .noise = 0.02};
    write_sweep("good.csv", "dgx-h100", across);
    write_sweep("slow.csv", slow, across);
    ck_assert_double_le(prediction_of(slow, MODEL_ALL_REDUCE, 32, 256).time_s,
                        2 * prediction_of("dgx-h100", MODEL_ALL_REDUCE, 32, 256).time_s);
    expect_status(0, "fit --base dgx-h100 --output cluster.yaml good.csv");
    expect_status(0, CHECK "good.csv");
    ASSERT_HAS(expect_status(1, CHECK "slow.csv").out, "high latency in the network");
}
END_TEST

START_TEST(a_fitted_link_latency_is_held_closely)
{
    write_text(
        "t.csv",
        "op,ranks,nodes,bytes,time_us,layer\np2p,2,2,8,5,verbs\np2p,2,2,8388608,175,verbs\n");
    write_cluster("network.link.latency: 2 us\n");
    expect_status(0, CHECK "t.csv");
    write_cluster("network.link.latency: {value: 2 us, standing: fitted}\n");
    expect_status(1, CHECK "t.csv");
}
END_TEST

static void write_host_copies(double usual_bytes_per_s, double of_gpu_5_bytes_per_s)
{
    const char *rows = "op,ranks,nodes,bytes,time_us,layer,mode,memory,source,destination\n";
    for (int i = 0; i < 16; i++)
        rows = text_printf("%sp2p,8,1,1000000000,%f,cuda,stream,%s,%d,%d\n", rows,
                           1e15 / (i / 2 == 5 ? of_gpu_5_bytes_per_s : usual_bytes_per_s),
                           i % 2 ? "host_to_device" : "device_to_host", i / 2, i / 2);
    write_text("t.csv", rows);
}

START_TEST(host_copies_describe_the_slots_of_pcie_gpus)
{
    write_text("cluster.yaml",
               _i ? "extends: pcie-gen4\nroot.peer_access: off" : "extends: pcie-a100-bridged");
    write_host_copies(25e9, 12e9);
    ASSERT_HAS(expect_status(1, CHECK "t.csv").out,
               "on 2 of 16 curves. At worst, cuda host_to_device on 5");
    ASSERT_HAS(expect_status(3, "check --system dgx-h100 t.csv").err, "cross no link");
    write_host_copies(23e9, 23e9);
    expect_status(0, "fit --base cluster.yaml --output fitted.yaml t.csv");
    const double packed_bytes_per_s = 16 * 2e9 * 128 / 130 * 256 / 280;
    ASSERT_WITHIN(value_of("fitted.yaml", "root.link.efficiency"), 23e9 / packed_bytes_per_s, 0.01);
}
END_TEST

static const struct {
    const char *file;
    const char *library;
    const char *layer;
    bool is_used;
} kinds[] = {
    {"ours", "extends: nccl\nkind: rccl", "rccl", true},
    {"nccl-ours", "extends: nccl\nkind: rccl", "nccl", false},
    {"ours", "extends: mpi", "mpi", true},
    {"mpi-ours", "extends: nccl", "mpi", false},
    /* Files of release 0.1, which had no such key. */
    {"ours", "extends: nccl", "hccl", true},
    {"mpi-ours", "protocols: {simple: on}\nalgorithms: {ring: on}", "mpi", true},
    {"ours", "protocols: {simple: on}\nalgorithms: {ring: on}", "mpi", false},
};

START_TEST(the_kind_of_a_library_decides_whose_timings_count)
{
    write_text(text_printf("%s.yaml", kinds[_i].file), kinds[_i].library);
    write_cluster(text_printf("library: ./%s.yaml\n", kinds[_i].file));
    write_text("t.csv", text_printf("op,ranks,bytes,time_us,layer\nall_reduce,8,1GiB,90000,%s\n",
                                    kinds[_i].layer));
    outcome checked = run_calibrate(CHECK "t.csv", "");
    ck_assert_int_eq(strstr(checked.out, "every timing was left out") == NULL, kinds[_i].is_used);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("check");
    TCase *tests = scratch_case(suite, "check");
    tcase_add_test(tests, noise_and_outliers_are_healthy);
    tcase_add_loop_test(tests, a_planted_fault_is_ranked_first, 0, sizeof faults / sizeof *faults);
    tcase_add_test(tests, a_large_correction_does_not_hide_that_the_bandwidth_was_tested);
    tcase_add_test(tests, one_bad_run_among_good_ones_is_found);
    tcase_add_test(tests, too_little_data_is_not_called_healthy);
    tcase_add_test(tests, a_doubled_latency_is_degraded_against_a_calibration);
    tcase_add_test(tests, a_fitted_link_latency_is_held_closely);
    tcase_add_loop_test(tests, host_copies_describe_the_slots_of_pcie_gpus, 0, 2);
    tcase_add_test(tests, a_port_is_held_to_its_own_rate);
    tcase_add_test(tests, one_bad_table_among_good_ones_in_a_file_is_found);
    tcase_add_test(tests, a_collapse_at_the_largest_sizes_is_found);
    tcase_add_test(tests,
                   a_slowdown_within_the_limit_is_degraded_only_if_a_definite_fault_explains_it);
    tcase_add_loop_test(tests, timings_that_say_nothing_of_the_system_are_left_out, 0, 3);
    tcase_add_loop_test(tests, the_kind_of_a_library_decides_whose_timings_count, 0,
                        sizeof kinds / sizeof *kinds);
    return suite;
}
