/* Bonded ports, GPUDirect and AMD's GPUs, through the whole of `calibrate run` on the double. */
#include "calibrate/launch.h"

#include "gpu_double/planted.h"
#include "measure/support/allocate.h"

#include <stdlib.h>
#include <unistd.h>

#define VERBS "--probe verbs --max-bytes 256KiB"

enum {
    STREAMED_BYTES = 256 << 10
};

/* `machine` is one of make_sysfs.sh's; `settings` may name the double's fault and system. */
static outcome run_on(const char *machine, const char *settings, launch how)
{
    bool is_amd = strstr("mi250x mi300x mi355x partitioned no_kfd", machine) != NULL;
    if (access("sys", F_OK) != 0)
        ck_assert_int_eq(system(text_printf("bash '" DOUBLE "/make_sysfs.sh' %s", machine)), 0);
    how.settings =
        text_printf("CUDA_VISIBLE_DEVICES=-1 NCCL_CONF_FILE=nccl.conf PATH='" DOUBLE "':\"$PATH\" "
                    "LD_LIBRARY_PATH='" DOUBLE "/devices:" DOUBLE "%s' "
                    "LD_PRELOAD='libgpu_double.so libdevice_double.so' "
                    "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 %s",
                    is_amd ? "/amd" : "", settings);
    return launched(how);
}

static double planted_bytes_per_s(double line_gbit_per_s)
{
    return PLANTED_WIRE_EFFICIENCY * line_gbit_per_s * 1e9 / 8;
}

/* There must be such a stream, in that memory. */
static double streamed_bytes_per_s(measurement_memory memory)
{
    measurement wanted = {.query = {.op = MODEL_P2P,
                                    .ranks = 2,
                                    .bytes = STREAMED_BYTES,
                                    .nodes = 1,
                                    .destination = 1},
                          .layer = LAYER_VERBS,
                          .mode = MODE_STREAM,
                          .memory = memory};
    return STREAMED_BYTES / timing_of(measured(), wanted)->time_s;
}

/* Of the fitted system's network, without a library's costs. */
static model_prediction fitted_transfer(int64_t bytes)
{
    write_text("bare.yaml", "extends: ./out/system.yaml\nlibrary: ideal\n");
    return prediction_for("bare.yaml",
                          (model_query){sizeof(model_query), MODEL_P2P, 2, bytes, .nodes = 2});
}

/* ---- Bonds -------------------------------------------------------------------------------- */

static const struct {
    const char *machine;
    int members;
} ports_of_200g[] = {{"bond", 2}, {"standby_bond", 1}, {"dual_port", 1}};

START_TEST(a_port_is_described_and_timed_with_the_members_that_carry_traffic)
{
    int members = ports_of_200g[_i].members;
    double planted = planted_bytes_per_s(200 * members);
    outcome result = run_on(ports_of_200g[_i].machine, "", (launch){.arguments = VERBS});
    ASSERT_HAS(result.out, ": healthy");
    ck_assert_double_eq(value_of("out/base.yaml", "network.bond"), members);
    ASSERT_WITHIN(streamed_bytes_per_s(MEMORY_DEVICE), planted, 0.01);
    ASSERT_WITHIN(1e9 / fitted_transfer(1000000000).time_s, planted, 0.03);
    ASSERT_WITHIN(fitted_transfer(8).time_s, PLANTED_WIRE_LATENCY_S, 0.03);
}
END_TEST

START_TEST(a_bond_comes_back_between_two_nodes)
{
    outcome result = run_on("bond", "", (launch){VERBS, .ranks = 2, .ranks_per_node = 1});
    ASSERT_HAS(result.err, "verbs: bandwidth from node0 to node1");
    ASSERT_HAS(result.out, ": healthy");
    ck_assert_double_eq(value_of("out/base.yaml", "network.bond"), 2);
    ASSERT_WITHIN(1e9 / fitted_transfer(1000000000).time_s, planted_bytes_per_s(400), 0.03);
    ASSERT_WITHIN(fitted_transfer(8).time_s, PLANTED_WIRE_LATENCY_S, 0.03);
}
END_TEST

START_TEST(rdma_is_said_to_be_skipped_if_one_node_of_two_is_left)
{
    outcome result = run_on("bond", "GPU_DOUBLE_FAULT=no_driver@node1",
                            (launch){"--max-bytes 64", .ranks = 2, .ranks_per_node = 1});
    ASSERT_HAS(result.err, "skipped verbs: no RDMA port connects the nodes in use");
}
END_TEST

START_TEST(copies_and_rdma_are_timed_though_nccl_cannot_start)
{
    run_on("bond", "GPU_DOUBLE_FAULT=no_shm", (launch){"--max-bytes 4KiB", .status = 1});
    const char *rows = read_text("out/measurements.csv");
    ck_assert(strstr(rows, ",cuda,") && strstr(rows, ",verbs,") && !strstr(rows, ",nccl,"));
    ASSERT_HAS(read_text("out/system.yaml"), "Fitted to");
}
END_TEST

/* A container may hide the network interfaces. Then the adapter's answer counts, or else the name.
 */
static const struct {
    const char *machine;
    const char *fault;
    int members;
} without_interfaces[] = {{"bond", "new_kernel", 2},
                          {"standby_bond", "new_kernel", 1},
                          {"bond", "", 2},
                          {"dual_port", "", 1}};

START_TEST(a_bond_is_found_without_its_network_interface)
{
    const char *machine = without_interfaces[_i].machine;
    ck_assert_int_eq(
        system(text_printf("bash '" DOUBLE "/make_sysfs.sh' %s && rm -r sys/class/net", machine)),
        0);
    outcome result =
        run_on(machine, text_printf("GPU_DOUBLE_FAULT=%s", without_interfaces[_i].fault),
               (launch){.arguments = VERBS " --dry-run --format json"});
    ASSERT_HAS(result.out, text_printf("\"bond\": %d", without_interfaces[_i].members));
}
END_TEST

START_TEST(a_member_that_drops_its_traffic_is_found_before_any_timing)
{
    outcome result = run_on("bond", "GPU_DOUBLE_FAULT=dead_member", (launch){VERBS, .status = 2});
    ASSERT_HAS(result.err, "a write on mlx5_bond_0:1 failed: transport retry counter exceeded");
}
END_TEST

/* Older runs, like perftest by default, had one queue pair. */
START_TEST(a_timing_is_of_as_many_members_as_it_had_queue_pairs)
{
    static const struct {
        int queue_pairs;
        double gbit_per_s;
        const char *verdict;
    } cases[] = {{1, 183, ": healthy"}, {8, 372, ": healthy"}, {8, 183, ": degraded"}};
    write_text("bond.yaml", "extends: hgx-h100-roce\ntiers: {network: {link: roce-200g, bond: 2}}");
    write_text("perftest.txt",
               text_printf("RDMA_Write BW Test\n Number of qps   : %d\t\tTransport type : IB\n"
                           " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
                           " 1000000 100 0.00 %.2f %f\n",
                           cases[_i].queue_pairs, cases[_i].gbit_per_s,
                           cases[_i].gbit_per_s / 8e3));
    ASSERT_HAS(run_calibrate("check --system bond.yaml perftest.txt", "").out, cases[_i].verdict);
}
END_TEST

START_TEST(a_listing_of_a_bond_asks_for_its_members)
{
    const char *listing = replaced(fixture("topologies/ibstat.txt"), "mlx5_", "mlx5_bond_");
    ASSERT_HAS(run_calibrate("topology -", listing).out, "set bond: 2");
}
END_TEST

/* ---- Rails -------------------------------------------------------------------------------- */

static const struct {
    const char *conf;
    const char *options;
    int status;
    const char *says;
} rail_choices[] = {
    {"", "", 0, "latency from mlx5_0:1 to mlx5_1:1"},
    {"NCCL_IB_HCA=mlx5_2,mlx5_3:1", "", 0, "latency from mlx5_2:1 to mlx5_3:1"},
    {"NCCL_IB_HCA=mlx5_1", "", 0, "latency from mlx5_1:1 to mlx5_10:1"},
    {"NCCL_IB_HCA=^=mlx5_1", "", 0, "latency from mlx5_0:1 to mlx5_10:1"},
    {"NCCL_IB_HCA=mlx5_1", "--rdma-devices mlx5_2,mlx5_3", 0, "latency from mlx5_2:1 to mlx5_3:1"},
    {"NCCL_IB_HCA==mlx5_1", "", 2, "NCCL_IB_HCA allows 1 of the 5 RDMA ports"},
};

START_TEST(the_rails_are_those_that_nccl_may_use)
{
    write_text("nccl.conf", rail_choices[_i].conf);
    const char *arguments = text_printf(VERBS " --dry-run %s", rail_choices[_i].options);
    outcome result =
        run_on("two_networks", "", (launch){arguments, .status = rail_choices[_i].status});
    ASSERT_HAS(result.status ? result.err : result.out, rail_choices[_i].says);
}
END_TEST

START_TEST(the_base_counts_only_the_ports_that_nccl_may_use)
{
    write_text("nccl.conf", "NCCL_IB_HCA=mlx5_2,mlx5_3\n");
    run_on("two_networks", "", (launch){.arguments = "--probe cuda --max-bytes 64"});
    ck_assert_double_eq(value_of("out/base.yaml", "network.nics"), 2);
}
END_TEST

/* ---- GPUDirect ---------------------------------------------------------------------------- */

static const struct {
    const char *machine;
    const char *settings;
    const char *conf;
    measurement_memory memory;
    double rate_bytes_per_s;
} gpudirect_paths[] = {
    {"no_switches", "GPU_DOUBLE_FAULT=grace", "", MEMORY_DEVICE, 46.5e9},
    {"no_switches", "GPU_DOUBLE_FAULT=grace", "NCCL_NET_GDR_C2C=0", MEMORY_HOST, 46.5e9},
    {"no_switches", "", "", MEMORY_HOST, 46.5e9},
    {"data_direct", "GPU_DOUBLE_FAULT=grace", "", MEMORY_DEVICE, 93e9},
    {"data_direct", "GPU_DOUBLE_FAULT=grace", "NCCL_IB_DATA_DIRECT=0", MEMORY_DEVICE,
     PLANTED_SLOT_BYTES_PER_S},
    {"mi300x", "", "", MEMORY_DEVICE, 46.5e9},
};

START_TEST(a_nic_reaches_gpu_memory_where_nccl_would)
{
    write_text("nccl.conf", gpudirect_paths[_i].conf);
    run_on(gpudirect_paths[_i].machine, gpudirect_paths[_i].settings, (launch){.arguments = VERBS});
    double rate_bytes_per_s = gpudirect_paths[_i].rate_bytes_per_s;
    ASSERT_WITHIN(streamed_bytes_per_s(gpudirect_paths[_i].memory), rate_bytes_per_s, 0.01);
    ASSERT_WITHIN(1e9 / fitted_transfer(1000000000).time_s, rate_bytes_per_s, 0.03);
}
END_TEST

START_TEST(a_gpu_without_gpudirect_says_so_in_the_base)
{
    run_on("dual_port", "GPU_DOUBLE_FAULT=gb10", (launch){.arguments = VERBS});
    ASSERT_WITHIN(streamed_bytes_per_s(MEMORY_HOST), planted_bytes_per_s(200), 0.01);
    ASSERT_HAS(read_text("out/base.yaml"), "gpudirect: off");
}
END_TEST

/* ---- AMD ---------------------------------------------------------------------------------- */

START_TEST(a_planted_xgmi_mesh_comes_back)
{
    write_text("true.yaml", "extends: amd-mi300x\nxgmi.link.transport.efficiency: 0.55\n");
    run_on("mi300x", "GPU_DOUBLE_SYSTEM=true.yaml",
           (launch){.arguments = "--probe hip,rccl --max-bytes 1MiB"});
    ASSERT_HAS(read_text("out/base.yaml"), "extends: amd-mi300x");
    ck_assert_str_eq(json_text_at(recorded("versions"), "hip_runtime"), "7.0");
    ASSERT_HAS(json_text_at(recorded("versions"), "rccl"), "2.");
    const char *rows = read_text("out/measurements.csv");
    ck_assert(strstr(rows, ",rccl,") && !strstr(rows, ",nccl,") && !strstr(rows, ",cuda,,host,"));
    for (int ranks = 2; ranks <= 8; ranks *= 2) {
        double true_s = prediction_of("true.yaml", MODEL_ALL_REDUCE, ranks, 1 << 30).time_s;
        ASSERT_WITHIN(prediction_of("out/system.yaml", MODEL_ALL_REDUCE, ranks, 1 << 30).time_s,
                      true_s, 0.03);
        ck_assert(prediction_of("amd-mi300x", MODEL_ALL_REDUCE, ranks, 1 << 30).time_s <
                  0.9 * true_s);
    }
}
END_TEST

/* Rank 0 writes the rows, though its node has no GPU to tell it the vendor. */
START_TEST(amd_nodes_are_measured_under_their_own_names)
{
    outcome result =
        run_on("mi300x", "GPU_DOUBLE_FAULT=no_driver@node0 GPU_DOUBLE_SYSTEM=amd-mi300x",
               (launch){"--probe hip,rccl --max-bytes 64", .ranks = 3, .ranks_per_node = 1});
    ASSERT_HAS(result.err, "node0 is left out: ");
    ASSERT_HAS(result.err, "rccl: 2 ranks on 2 nodes");
    ASSERT_HAS(result.err, "hip: GPU 0 and pinned memory");
    ck_assert(!strstr(result.err, "] nccl") && !strstr(result.err, "] cuda") &&
              !strstr(result.out, "cuda"));
    ASSERT_HAS(read_text("out/base.yaml"), "extends: amd-mi300x");
    model_query query = {sizeof query, MODEL_ALL_REDUCE, 2, 64, .nodes = 2};
    measurement wanted = {.query = query, .layer = LAYER_RCCL, .memory = MEMORY_DEVICE};
    ASSERT_WITHIN(timing_of(measured(), wanted)->time_s, prediction_for("amd-mi300x", query).time_s,
                  0.01);
}
END_TEST

START_TEST(the_links_of_an_uneven_board_are_counted)
{
    outcome result = run_on("mi250x", "GPU_DOUBLE_FAULT=mi250x GPU_DOUBLE_SYSTEM=amd-mi250x",
                            (launch){.arguments = "--probe hip --max-bytes 4KiB"});
    const char *base = read_text("out/base.yaml");
    ASSERT_HAS(base, "extends: amd-mi250x");
    ck_assert_msg(!strstr(base, "matrix") && !strstr(result.err, "assumed"), "%s", base);
    ASSERT_HAS(result.out, "GPU 0 to 2 with peer access");
    ck_assert(!strstr(result.out, "GPU 0 to 1 ") && !strstr(result.out, "GPU 0 to 3 "));
}
END_TEST

static const struct {
    const char *machine;
    const char *fault;
    int status;
    const char *says;
    const char *base;
} odd_amd_machines[] = {
    {"mi355x", "nameless", 0, "AMD Radeon Graphics", "amd-mi355x-as-found"},
    {"partitioned", "", 0, "the GPUs are partitioned (CPX)", "amd-mi300x-as-found"},
    {"no_kfd", "", 0, "/sys/class/kfd does not show", "amd-mi300x-as-found"},
    {"mi300x", "no_driver", 2, "HIP finds no AMD GPU (no ROCm-capable device", ""},
    {"mi300x", "full_gpu", 2, "amd-smi", ""},
};

START_TEST(an_odd_amd_machine_is_named)
{
    outcome result =
        run_on(odd_amd_machines[_i].machine,
               text_printf("GPU_DOUBLE_FAULT=%s", odd_amd_machines[_i].fault),
               (launch){"--probe rccl --dry-run", .status = odd_amd_machines[_i].status});
    ASSERT_HAS(result.err, odd_amd_machines[_i].says);
    ASSERT_HAS(result.out, odd_amd_machines[_i].base);
}
END_TEST

Suite *make_suite(void)
{
    if (access(DOUBLE "/devices", R_OK) != 0)
        skip_suite("it needs the headers of the CUDA Runtime, NCCL and libibverbs");
    Suite *suite = suite_create("devices");
    TCase *nics = scratch_case(suite, "nics");
    tcase_add_loop_test(nics, a_port_is_described_and_timed_with_the_members_that_carry_traffic, 0,
                        COUNT_OF(ports_of_200g));
    tcase_add_loop_test(nics, a_bond_is_found_without_its_network_interface, 0,
                        COUNT_OF(without_interfaces));
    tcase_add_test(nics, copies_and_rdma_are_timed_though_nccl_cannot_start);
    tcase_add_test(nics, a_member_that_drops_its_traffic_is_found_before_any_timing);
    tcase_add_loop_test(nics, a_timing_is_of_as_many_members_as_it_had_queue_pairs, 0, 3);
    tcase_add_test(nics, a_listing_of_a_bond_asks_for_its_members);
    tcase_add_test(nics, the_base_counts_only_the_ports_that_nccl_may_use);
    tcase_add_loop_test(nics, the_rails_are_those_that_nccl_may_use, 0, COUNT_OF(rail_choices));
    tcase_add_loop_test(nics, a_nic_reaches_gpu_memory_where_nccl_would, 0,
                        COUNT_OF(gpudirect_paths));
    tcase_add_test(nics, a_gpu_without_gpudirect_says_so_in_the_base);
    TCase *amd = scratch_case(suite, "amd");
    tcase_add_test(amd, a_planted_xgmi_mesh_comes_back);
    tcase_add_test(amd, the_links_of_an_uneven_board_are_counted);
    tcase_add_loop_test(amd, an_odd_amd_machine_is_named, 0, COUNT_OF(odd_amd_machines));
    if (!has_mpirun()) {
        puts("Skipped the tests with several ranks: they need Open MPI");
        return suite;
    }
    TCase *ranks = scratch_case(suite, "ranks");
    tcase_add_test(ranks, a_bond_comes_back_between_two_nodes);
    tcase_add_test(ranks, rdma_is_said_to_be_skipped_if_one_node_of_two_is_left);
    tcase_add_test(ranks, amd_nodes_are_measured_under_their_own_names);
    return suite;
}
