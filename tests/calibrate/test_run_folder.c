/* A run's folder, when runs meet in it or are killed. */
#include "calibrate/on_double.h"

#include "run/folder.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* Each run has a file that the one before lacks. */
static const char *const names[] = {MEASUREMENTS_FILE, RECORD_FILE, SYSTEM_FILE, BASE_FILE,
                                    MPI_SYSTEM_FILE};

static bool has_file(int run, int file)
{
    return file < 3 || file - 3 == run % 2;
}

static void write_run(int run)
{
    run_folder folder = {0};
    model_error error;
    bool ok = folder_claim(&folder, "out", &error) && folder_begin(&folder, &error);
    for (int file = 0; ok && file < 5; file++) {
        FILE *out = has_file(run, file) ? fopen(path_in(folder.work, names[file]), "wx") : NULL;
        ok = !has_file(run, file) || (out && fprintf(out, "%d", run) > 0 && fclose(out) == 0);
    }
    ok = ok && (!folder_has_earlier_run(&folder) || folder_replace_run(&folder, &error));
    folder_release(&folder);
    _exit(!ok);
}

/* Returns whether the run finished before that call. */
static bool run_until_call(int run, int fatal_call)
{
    if (fork() == 0) {
        setenv("KILL_AT_CALL", text_printf("%d", fatal_call), 1);
        write_run(run);
    }
    int status = 0;
    wait(&status);
    ck_assert(WIFSIGNALED(status) || WEXITSTATUS(status) == 0);
    return !WIFSIGNALED(status);
}

/* The number of the run that the folder shows, which must be whole. */
static int whole_run(void)
{
    int run = read_text("out/" MEASUREMENTS_FILE)[0] - '0';
    for (int file = 0; file < 5; file++) {
        const char *path = path_in("out", names[file]);
        ck_assert_int_eq(access(path, F_OK) == 0, has_file(run, file));
        ck_assert(!has_file(run, file) || read_text(path)[0] - '0' == run);
    }
    return run;
}

static bool holds_timings_of(int run)
{
    return system(text_printf("cat out/m*.csv out/.[ru]*/m*.csv 2>/dev/null | grep -q %d", run)) ==
           0;
}

/* The third run, which is killed too, starts from whatever the second has left. */
START_TEST(a_kill_at_any_call_leaves_one_whole_run_and_all_timings)
{
    int call = 1;
    for (bool has_finished = false; !has_finished; call++) {
        ck_assert(system("rm -rf out") == 0 && run_until_call(1, 0));
        has_finished = run_until_call(2, call);
        int shown = whole_run();
        ck_assert(shown == 2 || (shown == 1 && !has_finished));
        ck_assert(holds_timings_of(1) && (call <= 2 || holds_timings_of(2)));
        run_until_call(3, call * 7 % 40 + 1);
        ck_assert(whole_run() == shown || whole_run() == 3);
        ck_assert(run_until_call(4, 0) && whole_run() == 4 && holds_timings_of(shown));
        ck_assert_int_eq(system("test -z \"$(find out -type l)\""), 0);
    }
    ck_assert_int_gt(call, 30);
}
END_TEST

START_TEST(a_run_is_replaced_where_there_are_no_links)
{
    setenv("NO_LINKS", "1", 1);
    ck_assert(run_until_call(1, 0) && run_until_call(2, 0));
    unsetenv("NO_LINKS");
    ck_assert(whole_run() == 2 && holds_timings_of(1));
}
END_TEST

START_TEST(a_folder_in_use_is_refused)
{
    run_folder first = {0};
    model_error error;
    ck_assert(folder_claim(&first, "out", &error));
    ASSERT_HAS(launched((launch){"--force", .status = 2}).err, "another run is using out");
    ck_assert_int_eq(access("out/.lock", F_OK), 0);
    folder_release(&first);
    ck_assert_int_ne(access("out", F_OK), 0);
}
END_TEST

START_TEST(force_keeps_the_earlier_run_until_the_new_one_is_fitted)
{
    const char *arguments = "--probe nccl --force --max-bytes 64";
    run_on_double("", (launch){.arguments = "--probe nccl --max-bytes 128"});
    ck_assert_int_eq(system("cp -r out first"), 0);
    launch killed = {arguments, ANY_FAILURE,
                     .settings = "KILL_AT_CALL=12 LD_PRELOAD=libgpu_double.so:" KILLER};
    ASSERT_HAS(run_on_double("", killed).err, "writing to out/.unfinished-");
    ck_assert_int_eq(system("diff -x '.*' first out && grep -q nccl out/.unfinished-*/m*.csv"), 0);

    ASSERT_HAS(run_on_double("", (launch){.arguments = arguments}).out, "kept in out/.replaced-");
    ck_assert_int_eq(system("diff first out/.replaced-* && mv out moved"), 0);
    ASSERT_HAS(read_text("moved/system.yaml"), "- out/measurements.csv");
    ck_assert_str_ne(read_text("moved/system.yaml"), read_text("first/system.yaml"));
    ck_assert_double_gt(prediction_of("moved/system.yaml", MODEL_ALL_REDUCE, 8, 64).time_s, 0);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("a run's folder");
    TCase *tests = scratch_case(suite, "folder");
    tcase_add_test(tests, a_kill_at_any_call_leaves_one_whole_run_and_all_timings);
    tcase_add_test(tests, a_run_is_replaced_where_there_are_no_links);
    tcase_add_test(tests, a_folder_in_use_is_refused);
    if (access(DOUBLE "/libgpu_double.so", F_OK) == 0)
        tcase_add_test(tests, force_keeps_the_earlier_run_until_the_new_one_is_fitted);
    else
        puts("Skipped a whole run with --force: it needs the headers of CUDA and of NCCL");
    return suite;
}
