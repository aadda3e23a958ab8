/* The parts of `calibrate run` that need none of its libraries. */
#include "calibrate/launch.h"

#include "measure/support/allocate.h"
#include "probes/buffer.h"
#include "run/screening.h"
#include "run/timing.h"
#include "run/watchdog.h"

#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

/* Wherever the tests run. */
#define NO_GPUS "CUDA_VISIBLE_DEVICES=-1"

static const char *const bad_flags[][2] = {
    {"--probe nccl,verb", "did you mean 'verbs'"},
    {"--probe ,", "names no probe"},
    {"--time-budget 300", "--time-budget: '300' is not a time with a unit, such as 90s"},
    {"--time-budget 5ms", "not between 1 s"},
    {"--timeout soon", "--timeout: "},
    {"--max-bytes 8", "below the minimum of 64 B"},
    {"--base dgx-h10", "dgx-h100"},
    {"--probe cuda", "the cuda probe cannot run"},
    {"--probe nccl", "the nccl probe cannot run"},
    {"--probe mpi", "the mpi probe cannot run"},
    {"--rdma-devices none_such", "the verbs probe cannot run"},
};

START_TEST(bad_flags_and_probes_that_cannot_run_are_refused)
{
    outcome result = launched((launch){bad_flags[_i][0], 2, .settings = NO_GPUS});
    ASSERT_HAS(result.err, bad_flags[_i][1]);
    ck_assert_str_eq(result.out, "");
    ck_assert_int_ne(access("out", F_OK), 0);
}
END_TEST

START_TEST(it_needs_a_folder)
{
    assert_bad_input("run", "", "needs --output");
}
END_TEST

START_TEST(a_dry_run_says_what_it_skips_and_writes_nothing)
{
    outcome result = launched((launch){"--dry-run --max-bytes 64", .settings = NO_GPUS});
    ASSERT_HAS(result.err, "skipped cuda: ");
    ASSERT_HAS(result.err, "skipped nccl: ");
    ASSERT_HAS(result.err, "skipped mpi: ");
    ASSERT_HAS(result.out, "1 rank on 1 node");
    ck_assert_int_ne(access("out", F_OK), 0);
}
END_TEST

START_TEST(an_earlier_run_and_the_base_are_spared)
{
    ck_assert_int_eq(system("mkdir out"), 0);
    write_text("out/system.yaml", "extends: dgx-h100\n");
    ASSERT_HAS(launched((launch){"", .status = 2}).err, "pass --force");
    ASSERT_HAS(launched((launch){"--force --base out/system.yaml", .status = 2}).err,
               "is the base");
    ck_assert_str_eq(read_text("out/system.yaml"), "extends: dgx-h100\n");
}
END_TEST

static const char *const wrong_launches[][2] = {
    {"SLURM_STEP_ID=0 SLURM_STEP_NUM_TASKS=16", "Slurm has 16 tasks, but MPI's world has 1 rank"},
    {"WORLD_SIZE=16 RANK=3", "`mpirun -n 16 --bind-to none calibrate run ...` or `srun"},
    {"WORLD_SIZE=16 LOCAL_WORLD_SIZE=8 TORCHELASTIC_RUN_ID=1 PMI_SIZE=2", "as under torchrun"}};

START_TEST(processes_that_mpi_does_not_join_are_refused)
{
    ASSERT_HAS(launched((launch){"", 2, .settings = wrong_launches[_i][0]}).err,
               wrong_launches[_i][1]);
    ck_assert_int_ne(access("out", F_OK), 0);
}
END_TEST

static const char *const lone_launches[] = {
    "SLURM_NTASKS=8", "SLURM_NTASKS=8 SLURM_STEP_ID=4294967290 SLURM_STEP_NUM_TASKS=8",
    "WORLD_SIZE=1 LOCAL_WORLD_SIZE=1 TORCHELASTIC_RUN_ID=1"};

START_TEST(one_process_may_run_outside_a_job_step)
{
    const char *settings = text_printf(NO_GPUS " %s", lone_launches[_i]);
    ASSERT_HAS(launched((launch){"--dry-run", .settings = settings}).out, "1 rank on 1 node");
}
END_TEST

START_TEST(each_node_meets_both_of_its_neighbours)
{
    int nodes = _i;
    for (int node = 0; node < nodes; node++) {
        uint64_t met = 0;
        for (int round = 0; round < screening_rounds(nodes); round++) {
            int partner = screening_partner(node, nodes, round);
            if (partner >= 0)
                ck_assert_int_eq(screening_partner(partner, nodes, round), node);
            met |= partner >= 0 ? UINT64_C(1) << partner : 0;
        }
        ck_assert_uint_eq(met, UINT64_C(1) << (node + 1) % nodes |
                                   UINT64_C(1) << (node + nodes - 1) % nodes);
    }
}
END_TEST

START_TEST(a_slow_port_is_told_from_a_slow_rail)
{
    const double rates[] = {48, 47, 24, /**/ 49, 24, 25, /**/ 48, 46, 0, /**/ NAN, 49, 47};
    const rail_state expected[] = {0,
                                   0,
                                   RAIL_SLOW_EVERYWHERE,
                                   0,
                                   RAIL_SLOW_HERE,
                                   RAIL_SLOW_EVERYWHERE,
                                   0,
                                   0,
                                   RAIL_SLOW_EVERYWHERE,
                                   0,
                                   0,
                                   0};
    rail_state states[COUNT_OF(rates)];
    ck_assert_double_eq(screening_judge(rates, 4, 3, states), 47);
    ck_assert_mem_eq(states, expected, sizeof states);
}
END_TEST

typedef struct script {
    double jitter; /* as a share of the time */
    int batches;
} script;

/* The first call is slow, as is one batch later on. */
static double scripted_time_s(void *context, int64_t bytes, int calls)
{
    script *self = context;
    (void)bytes, (void)calls;
    int batch = self->batches++;
    return batch == 0 || batch == 4 ? 1e-3 : 1e-5 * (1 + self->jitter * (batch % 3 - 1));
}

START_TEST(timing_repeats_until_the_median_is_steady)
{
    script calm = {0};
    script restless = {.jitter = 0.03};
    timing first =
        benchmark_time(team_of_one(), &(benchmark){&calm, .time_s = scripted_time_s}, 8, 1e3);
    timing second =
        benchmark_time(team_of_one(), &(benchmark){&restless, .time_s = scripted_time_s}, 8, 1e3);
    ASSERT_WITHIN(first.time_s, 1e-5, 1e-9);
    ASSERT_WITHIN(second.time_s, 1e-5, 1e-9);
    ck_assert_double_eq(first.spread, 0);
    ck_assert_double_ge(second.spread, 0.03);
    ck_assert_int_gt(restless.batches, 2 * calm.batches);
}
END_TEST

/* Calls of 30 us, and 10 us to wait for the last. */
static double time_with_wait_s(void *context, int64_t bytes, int calls)
{
    (void)context, (void)bytes;
    return 30e-6 + 10e-6 / calls;
}

START_TEST(haste_does_not_add_the_wait_to_each_call)
{
    const benchmark bench = {.time_s = time_with_wait_s, .has_fixed_batch = true};
    ASSERT_WITHIN(benchmark_time(team_of_one(), &bench, 8, 0).time_s, 30.5e-6, 1e-9);
}
END_TEST

static bool buffer_holds(buffer part, pattern expected)
{
    return buffer_visit(part, expected, VERIFY_TARGETS);
}

START_TEST(one_wrong_value_anywhere_is_seen)
{
    buffer whole = buffer_allocate(ON_HOST, 100000);
    buffer_fill(whole, pattern_of_rank(3, 7));
    ck_assert(buffer_holds(whole, pattern_of_rank(3, 7)));
    ck_assert(buffer_holds(buffer_part(&whole, 400, 800), pattern_of_rank(3, 107)));
    ck_assert(!buffer_holds(whole, pattern_of_rank(4, 7)));
    ck_assert(!buffer_holds(whole, pattern_of_rank(3, 8)));
    buffer_visit(buffer_part(&whole, whole.bytes - 4, 4), (pattern){0}, CLEAR_TARGETS);
    ck_assert(!buffer_holds(whole, pattern_of_rank(3, 7)));
    buffer_free(&whole);
}
END_TEST

START_TEST(a_slot_is_as_fast_as_its_slower_end)
{
    ck_assert_int_eq(system("mkdir -p bridge/gpu && ln -s bridge/gpu link"), 0);
    write_text("bridge/max_link_speed", "16.0 GT/s PCIe\n");
    write_text("link/max_link_speed", "32.0 GT/s PCIe\n");
    write_text("link/current_link_width", "8\n");
    write_text("link/numa_node", "1\n");
    pci_location location = pci_location_at("link");
    ck_assert(location.slot.generation == 4 && location.slot.lanes == 8 && location.numa_node == 1);
    write_text("link/current_link_width", "255\n"); /* as a virtual function shows */
    ck_assert_int_eq(pci_location_at("link").slot.lanes, 0);
    ck_assert_int_eq(pci_location_at("nowhere").numa_node, -1);
}
END_TEST

START_TEST(devices_below_one_root_port_share_a_switch)
{
    const pci_location gpu = {
        "/sys/devices/pci0000:15/0000:15:01.0/0000:16:00.0/0000:17:00.0/0000:18:00.0",
        .numa_node = 0};
    const pci_location nic = {
        "/sys/devices/pci0000:15/0000:15:01.0/0000:16:00.0/0000:17:01.0/0000:19:00.0",
        .numa_node = 0};
    const pci_location near = {"/sys/devices/pci0000:15/0000:15:02.0/0000:2a:00.0", .numa_node = 0};
    const pci_location far = {"/sys/devices/pci0000:97/0000:97:01.0/0000:98:00.0", .numa_node = 1};
    ck_assert_int_eq(pci_distance_between(&gpu, &nic), PCI_SAME_SWITCH);
    ck_assert_int_eq(pci_distance_between(&gpu, &near), PCI_SAME_NUMA_NODE);
    ck_assert_int_eq(pci_distance_between(&gpu, &far), PCI_ACROSS_NUMA_NODES);
}
END_TEST

#define HYPER_V "/sys/devices/LNXSYSTM:00/LNXSYBUS:00/ACPI0004:00/VMBUS:00/"
#define ARM     "/sys/devices/platform/bus/pcie@14100000/pci0001:00/"

START_TEST(folders_above_the_root_are_no_switch)
{
    const pci_location gpu = {HYPER_V "0001-aa/pci0001:00/0001:00:00.0", .numa_node = 0};
    const pci_location nic = {HYPER_V "0105-aa/pci0105:00/0105:00:00.0", .numa_node = 1};
    ck_assert_int_eq(pci_distance_between(&gpu, &nic), PCI_ACROSS_NUMA_NODES);
    const pci_location first = {.path = ARM "0001:00:01.0/0001:01:00.0/0001:02:00.0/0001:03:00.0"};
    const pci_location beside = {.path = ARM "0001:00:01.0/0001:01:00.0/0001:02:01.0/0001:04:00.0"};
    const pci_location apart = {.path = ARM "0001:00:02.0/0001:05:00.0"};
    ck_assert_int_eq(pci_distance_between(&first, &beside), PCI_SAME_SWITCH);
    ck_assert_int_eq(pci_distance_between(&first, &apart), PCI_SAME_NUMA_NODE);
}
END_TEST

START_TEST(an_advised_command_can_be_pasted)
{
    ck_assert_str_eq(shell_word("runs/a-1.yaml"), "runs/a-1.yaml");
    ck_assert_str_eq(shell_word("Ann's $runs"), "'Ann'\\''s $runs'");
}
END_TEST

START_TEST(progress_is_a_bar_on_a_terminal)
{
    int screen = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(screen >= 0 && grantpt(screen) == 0 && unlockpt(screen) == 0);
    ck_assert_int_eq(dup2(open(ptsname(screen), O_WRONLY | O_NOCTTY), STDERR_FILENO),
                     STDERR_FILENO);
    watchdog_start(1000);
    watchdog_stage(STAGE_TIMING, "nccl: gather");
    ck_assert(watchdog_show_progress(0.25));
    char shown[256] = "";
    ck_assert_int_gt(read(screen, shown, sizeof shown - 1), 0);
    watchdog_stage(STAGE_CONCLUDING, "fitting");
    ASSERT_HAS(shown, "\r[#####...............]  25% nccl: gather");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("run");
    TCase *tests = scratch_case(suite, "run");
    tcase_add_loop_test(tests, bad_flags_and_probes_that_cannot_run_are_refused, 0,
                        COUNT_OF(bad_flags));
    tcase_add_test(tests, it_needs_a_folder);
    tcase_add_test(tests, a_dry_run_says_what_it_skips_and_writes_nothing);
    tcase_add_test(tests, an_earlier_run_and_the_base_are_spared);
    tcase_add_loop_test(tests, processes_that_mpi_does_not_join_are_refused, 0,
                        COUNT_OF(wrong_launches));
    tcase_add_loop_test(tests, one_process_may_run_outside_a_job_step, 0, COUNT_OF(lone_launches));
    tcase_add_loop_test(tests, each_node_meets_both_of_its_neighbours, 2, 12);
    tcase_add_test(tests, a_slow_port_is_told_from_a_slow_rail);
    tcase_add_test(tests, timing_repeats_until_the_median_is_steady);
    tcase_add_test(tests, haste_does_not_add_the_wait_to_each_call);
    tcase_add_test(tests, one_wrong_value_anywhere_is_seen);
    tcase_add_test(tests, a_slot_is_as_fast_as_its_slower_end);
    tcase_add_test(tests, devices_below_one_root_port_share_a_switch);
    tcase_add_test(tests, folders_above_the_root_are_no_switch);
    tcase_add_test(tests, progress_is_a_bar_on_a_terminal);
    tcase_add_test(tests, an_advised_command_can_be_pasted);
    return suite;
}
