/* The CUDA and NCCL probes, against the double in tests/gpu_double. */
#include "calibrate/on_double.h"

#include "gpu_double/planted.h"
#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>

START_TEST(a_dry_run_lists_the_gpus_and_the_plan)
{
    outcome result = run_on_double("", (launch){.arguments = "--probe cuda,nccl --dry-run"});
    ASSERT_HAS(result.out, "sees 8 GPUs");
    ASSERT_HAS(result.out, "NVIDIA H100 80GB HBM3  fffe:21:00.0");
    ASSERT_HAS(result.out, "GPU 0 to 4 with peer access");
    ASSERT_HAS(result.out, "8 ranks on 1 node");
    ASSERT_HAS(result.out, "The fit would start from dgx-h100-as-found");
}
END_TEST

START_TEST(one_process_times_every_collective_without_its_own_launches)
{
    run_on_double("", (launch){.arguments = "--probe nccl " SMALL});
    ck_assert_uint_eq(assert_collectives_are("dgx-h100"), 3);
    ck_assert_double_eq(prediction_of("out/base.yaml", MODEL_ALL_REDUCE, 16, 1 << 30).time_s,
                        prediction_of("dgx-h100", MODEL_ALL_REDUCE, 16, 1 << 30).time_s);
    ASSERT_HAS(json_text_at(recorded("versions"), "nccl"), "2.");
}
END_TEST

START_TEST(a_planted_machine_is_judged_and_recovered)
{
    write_text("expected.yaml", SLOW_LINKS);
    write_text("true.yaml", _i ? SLOW_LINKS "nvlink.links: 6" : SLOW_LINKS "library.launch: 9 us");
    outcome result = launched((launch){"--probe nccl --max-bytes 1MiB --base expected.yaml",
                                       .settings = with_double("", "true.yaml")});
    ASSERT_HAS(result.out, _i ? "against expected: degraded" : "against expected: healthy");
    if (_i)
        ASSERT_HAS(result.out, "a slow scale-up link");
    for (int64_t bytes = 3000; bytes < 1 << 20; bytes *= 7)
        ASSERT_WITHIN(prediction_of("out/system.yaml", MODEL_ALL_GATHER, 8, bytes).time_s,
                      prediction_of("true.yaml", MODEL_ALL_GATHER, 8, bytes).time_s, 0.05);
}
END_TEST

static double copy_rate(measurement_memory memory, measurement_mode mode, int destination)
{
    const int64_t bytes = 1 << 20;
    measurement wanted = {.query = {.op = MODEL_P2P,
                                    .ranks = 8,
                                    .bytes = bytes,
                                    .nodes = 1,
                                    .destination = destination},
                          .layer = LAYER_CUDA,
                          .mode = mode,
                          .memory = memory};
    return (double)bytes / (timing_of(measured(), wanted)->time_s - PLANTED_COPY_START_S);
}

START_TEST(copies_and_launches_take_their_planted_times)
{
    run_on_double("", (launch){.arguments = "--probe cuda --max-bytes 1MiB"});
    ASSERT_WITHIN(copy_rate(MEMORY_HOST_TO_DEVICE, MODE_STREAM, 0), PLANTED_IN_BYTES_PER_S, 0.01);
    ASSERT_WITHIN(copy_rate(MEMORY_DEVICE_TO_HOST, MODE_STREAM, 7), PLANTED_OUT_BYTES_PER_S, 0.01);
    ASSERT_WITHIN(copy_rate(MEMORY_HOST_TO_DEVICE, MODE_DUPLEX, 0), PLANTED_OUT_BYTES_PER_S, 0.01);
    ASSERT_WITHIN(copy_rate(MEMORY_HOST, MODE_STREAM, 1), PLANTED_STAGED_BYTES_PER_S, 0.01);
    ASSERT_WITHIN(copy_rate(MEMORY_DEVICE, MODE_DUPLEX, 4),
                  copy_rate(MEMORY_DEVICE, MODE_STREAM, 1), 0.02);
    ck_assert_double_gt(copy_rate(MEMORY_DEVICE, MODE_STREAM, 1), 400e9);
    ASSERT_WITHIN(json_number_at(json_array_get(recorded("curves"), 0), "latency_s"),
                  PLANTED_KERNEL_S, 0.01);
    ck_assert_uint_eq(json_array_size(recorded("slow")), 0);
}
END_TEST

static const struct {
    const char *fault;
    const char *probes;
    const char *says;
    const char *base_has;
} odd_machines[] = {
    {"slow_slot", "cuda --max-bytes 1MiB", "GPU 5 of ", "extends: dgx-h100"},
    {"no_peers", "cuda " SMALL, "the database has no NVIDIA GeForce RTX 4090 D",
     "peer_access: off"},
    {"no_nvidia_smi", "cuda " SMALL, "their links are assumed", "extends: dgx-h100"},
    {"no_compiler", "cuda " SMALL, "kernel launches are not timed", "extends: dgx-h100"},
    {"one_gpu", "cuda,nccl " SMALL, "nccl: 1 rank on 1 node", "per_node: 1"},
};

START_TEST(an_odd_machine_is_measured_and_described)
{
    const char *arguments = text_printf("--probe %s", odd_machines[_i].probes);
    ASSERT_HAS(run_on_double(odd_machines[_i].fault, (launch){.arguments = arguments}).err,
               odd_machines[_i].says);
    ASSERT_HAS(read_text("out/base.yaml"), odd_machines[_i].base_has);
    ck_assert_double_gt(prediction_of("out/system.yaml", MODEL_ALL_REDUCE, 8, 1 << 20).time_s, 0);
}
END_TEST

static const struct {
    const char *fault;
    const char *probe;
    int status;
    bool leaves_a_fit;
    const char *cause;
    const char *remedy;
} failures[] = {
    {"no_driver", "nccl", 2, false, "there is no NVIDIA driver", ""},
    {"old_driver", "cuda", 2, false, "the driver is for CUDA 11", "update"},
    {"no_gpu", "cuda", 2, false, "no GPU is visible", "CUDA_VISIBLE_DEVICES"},
    {"full_gpu", "nccl", 2, false, "GPU 3 has only 900 MiB of free memory", "stop the processes"},
    {"ecc", "cuda", 1, false, "uncorrectable ECC error", "dmesg"},
    {"short_copy", "cuda", 1, false, "wrong bytes arrived at a size of 4 KiB", "error counters"},
    {"filling_gpu", "nccl", 1, false, "too little free memory on GPU 3", "lower --max-bytes"},
    {"wrong_sum", "nccl", 1, true, "wrong bytes arrived", "error counters"},
    {"lost_port", "nccl", 1, true, "there was a network error", "ibstat"},
    {"silent_peer", "nccl --timeout 3s", 1, true, "no answer for 3 s", "check the nodes"},
    {"ctrl_c", "nccl", 130, true, "interrupted", "--time-budget"},
};

static void assert_timings_can_be_fitted(const char *advice)
{
    const char *command = "fit --base out/base.yaml --output out/system.yaml out/measurements.csv";
    ASSERT_HAS(advice, command);
    ck_assert_str_eq(expect_status(0, command).err, "");
    assert_collectives_are("dgx-h100");
}

START_TEST(a_failure_ends_the_run_with_its_cause_and_remedy)
{
    const char *arguments = text_printf(SMALL "--probe %s", failures[_i].probe);
    outcome result =
        run_on_double(failures[_i].fault, (launch){arguments, .status = failures[_i].status});
    ASSERT_HAS(result.err, failures[_i].cause);
    ASSERT_HAS(result.err, failures[_i].remedy);
    if (failures[_i].leaves_a_fit)
        assert_timings_can_be_fitted(result.err);
}
END_TEST

START_TEST(a_run_in_which_nccl_fails_replaces_no_earlier_one)
{
    run_on_double("one_gpu", (launch){.arguments = "--probe cuda --max-bytes 64"});
    const char *before = read_text("out/measurements.csv");
    outcome result =
        run_on_double("no_shm", (launch){"--probe cuda,nccl --max-bytes 64 --force", .status = 1});
    ASSERT_HAS(result.out, "timings to out/.unfinished-");
    ck_assert(strcmp(read_text("out/measurements.csv"), before) == 0);
}
END_TEST

/* The double's clock runs only as it works, so the budget is met or missed exactly. */
START_TEST(the_time_budget_drops_the_largest_sizes)
{
    write_text("true.yaml", "extends: dgx-h100\nnvlink.link.efficiency: 0.0001\n");
    outcome result = launched((launch){"--probe nccl --max-bytes 4MiB --time-budget 2s",
                                       .settings = with_double("", "true.yaml")});
    ASSERT_HAS(result.err, "raise --time-budget");
    ck_assert_uint_eq(assert_collectives_are("true.yaml"), 3);
    const sample_list *all = measured();
    double least_spent_s = 0;
    for (size_t i = 0; i < all->count; i++)
        least_spent_s += 5 * all->items[i].timing.time_s;
    ck_assert_double_le(least_spent_s, 2);
}
END_TEST

START_TEST(a_curve_is_not_cut_short_for_the_time_that_nccl_takes_to_connect)
{
    run_on_double("slow_to_connect",
                  (launch){.arguments = "--probe nccl --time-budget 20s " SMALL});
    ck_assert_uint_eq(assert_collectives_are("dgx-h100"), 3);
    for (size_t i = 0; i < json_array_size(recorded("curves")); i++)
        ck_assert_double_eq(json_number_at(json_array_get(recorded("curves"), i), "largest_bytes"),
                            4096);
}
END_TEST

/* The timeout is raised to twice the time of six calls, each twice as long as the last size's. */
START_TEST(calls_that_are_known_to_be_slow_are_waited_for)
{
    write_text("true.yaml", "extends: dgx-h100\nlibrary.launch: 62.5 ms\n");
    outcome result = launched((launch){"--probe nccl --timeout 1s --time-budget 1h " SMALL, 1,
                                       .settings = with_double("silent_peer", "true.yaml")});
    ASSERT_HAS(result.err, "no answer for 1.5 s");
}
END_TEST

START_TEST(under_mpi_each_rank_has_a_gpu)
{
    run_on_double("", (launch){"--probe nccl --max-bytes 64", .ranks = 4, .ranks_per_node = 2});
    ck_assert_uint_eq(assert_collectives_are("dgx-h100"), 3);
    timing_of(measured(),
              (measurement){.query = {.op = MODEL_ALLTOALL, .ranks = 4, .bytes = 64, .nodes = 2},
                            .layer = LAYER_NCCL,
                            .memory = MEMORY_DEVICE});
}
END_TEST

START_TEST(a_slow_node_is_named_and_kept_out)
{
    outcome result = run_on_double(
        "slow_node", (launch){"--probe nccl --max-bytes 64", .ranks = 3, .ranks_per_node = 1});
    ASSERT_HAS(result.err, "node0 is slow");
    ASSERT_HAS(result.out, "Slow or down");
    ck_assert_uint_eq(json_array_size(recorded("slow")), 1);
    ck_assert_uint_eq(assert_collectives_are("dgx-h100"), 1);
}
END_TEST

START_TEST(no_rank_outlives_a_peer_that_fails)
{
    static const char *const cases[][2] = {{"dying_peer", "when another rank dies"},
                                           {"silent_peer", "no answer for 3 s"},
                                           {"lost_port", "rank 1 on node1"}};
    outcome result =
        run_on_double(cases[_i][0], (launch){"--probe nccl --timeout 3s " SMALL, ANY_FAILURE,
                                             .ranks = 2, .ranks_per_node = 1});
    ASSERT_HAS(result.err, cases[_i][1]);
    assert_timings_can_be_fitted(result.err);
}
END_TEST

START_TEST(the_one_rank_on_which_nccl_fails_gives_the_cause)
{
    outcome result =
        run_on_double("no_shm@node1", (launch){"--probe nccl --timeout 3s " SMALL, ANY_FAILURE,
                                               .ranks = 2, .ranks_per_node = 1});
    ASSERT_HAS(result.err, "rank 1 on node1, waiting for its peers after ncclCommInitRank failed");
}
END_TEST

Suite *make_suite(void)
{
    require_double();
    Suite *suite = suite_create("run on GPUs");
    TCase *tests = scratch_case(suite, "alone");
    tcase_add_test(tests, a_dry_run_lists_the_gpus_and_the_plan);
    tcase_add_test(tests, one_process_times_every_collective_without_its_own_launches);
    tcase_add_loop_test(tests, a_planted_machine_is_judged_and_recovered, 0, 2);
    tcase_add_test(tests, copies_and_launches_take_their_planted_times);
    tcase_add_loop_test(tests, an_odd_machine_is_measured_and_described, 0, COUNT_OF(odd_machines));
    tcase_add_loop_test(tests, a_failure_ends_the_run_with_its_cause_and_remedy, 0,
                        COUNT_OF(failures));
    tcase_add_test(tests, a_run_in_which_nccl_fails_replaces_no_earlier_one);
    tcase_add_test(tests, the_time_budget_drops_the_largest_sizes);
    tcase_add_test(tests, a_curve_is_not_cut_short_for_the_time_that_nccl_takes_to_connect);
    tcase_add_test(tests, calls_that_are_known_to_be_slow_are_waited_for);
    if (!has_mpirun()) {
        puts("Skipped the tests with several ranks: they need Open MPI");
        return suite;
    }
    tests = scratch_case(suite, "ranks");
    tcase_add_test(tests, under_mpi_each_rank_has_a_gpu);
    tcase_add_test(tests, a_slow_node_is_named_and_kept_out);
    tcase_add_test(tests, the_one_rank_on_which_nccl_fails_gives_the_cause);
    tcase_add_loop_test(tests, no_rank_outlives_a_peer_that_fails, 0, 3);
    return suite;
}
