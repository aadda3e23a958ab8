/* `calibrate run` under Open MPI. The timings are real, so nothing here depends on their values. */
#include "calibrate/launch.h"

#include <stdlib.h>
#include <unistd.h>

#define MPI_ONLY "--probe mpi --max-bytes 512 --time-budget 60s "

START_TEST(the_loop_runs_on_two_ranks)
{
    outcome result = launched((launch){MPI_ONLY, .ranks = 2, .settings = "NCCL_ALGO=Ring"});
    ASSERT_HAS(result.out, "Verdict against cpu-host-as-found: too little data");
    ASSERT_HAS(result.out, "the system to out/system.yaml");
    ASSERT_HAS(json_text_at(recorded("versions"), "mpi"), "Open MPI v");
    ck_assert_str_eq(json_text_at(recorded("settings"), "NCCL_ALGO"), "Ring");
    ck_assert_uint_eq(json_array_size(recorded("curves")), 9);

    const sample_list *all = measured();
    for (size_t i = 0; i < all->count; i++)
        ck_assert(all->items[i].timing.layer == LAYER_MPI && all->items[i].timing.query.ranks == 2);
    ASSERT_HAS(read_text("out/system.yaml"), text_printf("Fitted to %zu timings", all->count));
    ck_assert_str_eq(expect_status(0, "import out").err, "");
    ck_assert_int_eq(system("mv out moved"), 0);
    ck_assert_int_eq(prediction_of("moved/system.yaml", MODEL_ALL_REDUCE, 2, 64).evidence,
                     MODEL_EVIDENCE_MEASURED);
}
END_TEST

START_TEST(it_does_the_rest_where_there_is_no_gpu)
{
    outcome result = launched((launch){"--dry-run --max-bytes 64 --format json", .ranks = 2,
                                       .settings = "CUDA_VISIBLE_DEVICES=-1"});
    ASSERT_HAS(result.err, "skipped cuda: ");
    ASSERT_HAS(result.err, "skipped nccl: ");
    ASSERT_HAS(result.out, "\"task\": \"2 ranks on 1 node\"");
    ASSERT_HAS(result.out, "\"base\": \"cpu-host-as-found\"");
}
END_TEST

START_TEST(shapes_grow_with_the_logarithm_of_the_nodes)
{
    outcome result =
        launched((launch){"--probe mpi --dry-run --format csv", .ranks = 12, .ranks_per_node = 2});
    const char *line = result.out;
    static const char *const shapes[] = {
        "12 ranks on 6 nodes", "2 ranks on 1 node",  "4 ranks on 2 nodes", "2 ranks on 2 nodes",
        "8 ranks on 4 nodes",  "4 ranks on 4 nodes", "6 ranks on 6 nodes"};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        line = strchr(line, '\n') + 1;
        ASSERT_HAS(text_printf("%.30s", line), shapes[i]);
    }
    ck_assert_str_eq(strchr(line, '\n'), "\n");
}
END_TEST

START_TEST(a_world_that_is_not_slurms_is_refused)
{
    outcome result =
        launched((launch){MPI_ONLY, 2, .ranks = 2, .settings = "SLURM_STEP_NUM_TASKS=4"});
    ASSERT_HAS(result.err, "Slurm has 4 tasks, but MPI's world has 2 ranks");
}
END_TEST

START_TEST(cray_mpich_starts_without_its_gpu_library)
{
    const char *settings = "PMI_SIZE=2 MPICH_GPU_SUPPORT_ENABLED=1 LD_LIBRARY_PATH='" CRAY_MPI "'";
    ASSERT_HAS(launched((launch){MPI_ONLY, .settings = settings}).err, "MPI has started");
}
END_TEST

START_TEST(a_base_of_gpus_is_left_as_it_is)
{
    outcome result = launched((launch){MPI_ONLY "--base dgx-h100 --format json", .ranks = 2});
    ASSERT_HAS(result.err, "out/system.yaml is not calibrated");
    ASSERT_HAS(result.out, "\"verdict\": \"unknown\"");
    ck_assert_double_eq(prediction_of("out/system.yaml", MODEL_ALL_REDUCE, 2, 4096).time_s,
                        prediction_of("dgx-h100", MODEL_ALL_REDUCE, 2, 4096).time_s);
    ASSERT_HAS(read_text("out/mpi-system.yaml"), "Fitted to");
}
END_TEST

/* Once the other ranks have exited, the launcher may kill rank 0 at any moment. */
START_TEST(a_refused_run_leaves_no_folder)
{
    for (int attempt = 0; attempt < 4; attempt++) {
        launched((launch){"--rdma-devices absent0", ANY_FAILURE, .ranks = 3});
        ck_assert_int_ne(access("out", F_OK), 0);
    }
}
END_TEST

Suite *make_suite(void)
{
    if (!has_mpirun())
        skip_suite("it needs Open MPI, as in Debian's libopenmpi-dev and openmpi-bin");
    Suite *suite = suite_create("run under MPI");
    TCase *tests = scratch_case(suite, "mpi");
    tcase_add_test(tests, the_loop_runs_on_two_ranks);
    tcase_add_test(tests, it_does_the_rest_where_there_is_no_gpu);
    tcase_add_test(tests, shapes_grow_with_the_logarithm_of_the_nodes);
    tcase_add_test(tests, a_world_that_is_not_slurms_is_refused);
    tcase_add_test(tests, a_refused_run_leaves_no_folder);
    tcase_add_test(tests, cray_mpich_starts_without_its_gpu_library);
    tcase_add_test(tests, a_base_of_gpus_is_left_as_it_is);
    return suite;
}
