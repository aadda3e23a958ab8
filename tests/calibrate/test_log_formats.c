/* Each tool's log gives the right values, however it was captured and wherever it is cut. */
#include "calibrate/imported.h"

#include "measure/support/allocate.h"

#include <stdlib.h>

static const struct {
    const char *name;
    import_hints hints;
    const char *rows;
    const char *warning;
} logs[] = {
    {"nccl_tests.txt",
     {0},
     "all_reduce 4/2 1024 20.01 nccl\n"
     "all_reduce 4/2 1048576 30.49 nccl\n"
     "all_reduce 4/2 1073741824 10757 nccl\n",
     ""},
    {"nccl_tests_interrupted.txt",
     {0},
     "all_reduce 4/2 1024 20.01\n"
     "all_reduce 4/2 1048576 30.49\n"
     "all_reduce 4/2 1073741824 10757\n",
     ""},
    {"nccl_tests_2019.txt",
     {0},
     "all_gather 4/1 1024 20.01 nccl\n"
     "all_gather 4/1 1073741824 10757 nccl\n",
     "log:9: left out 1 row: failed validation"},
    {"nccl_tests_2017.txt",
     {0},
     "all_reduce 4/1 1048576 30 nccl\n"
     "all_reduce 4/1 1073741824 10757 nccl\n",
     ""},
    {"rccl_tests.txt",
     {0},
     "alltoall 2/1 1024 20.01 rccl\n"
     "alltoall 2/1 1048576 30.49 rccl\n"
     "alltoall 2/1 1073741824 10757 rccl\n",
     ""},
    {"hccl_test.txt",
     {.ranks = "8", .nodes = "1"},
     "all_gather 8/1 1024 50 hccl\n"
     "all_gather 8/1 1073741824 8192.5 hccl\n",
     "log:5: left out 1 row: failed validation"},
    {"osu_bandwidth.txt",
     {.nodes = "2"},
     "p2p 2/2 1000 1 mpi duplex host\n"
     "p2p 2/2 1000000 50 mpi duplex host\n"
     "p2p 2/2 1000 0.5 mpi stream host\n"
     "p2p 2/2 1000000 40 mpi stream host\n",
     "log:6: left out 1 row: failed validation"},
    {"osu_collective.txt",
     {.ranks = "8", .nodes = "2"},
     "all_gather 8/2 64 4.5 mpi host\n"
     "all_gather 8/2 524288 120.25 mpi host\n",
     "log:2: left out this table"},
    {"perftest.txt",
     {0},
     "p2p 2/2 4 0.25 verbs stream host\n"
     "p2p 2/2 1048576 50 verbs stream host\n"
     "p2p 2/2 1000000 25 verbs duplex device\n"
     "p2p 2/1 8 1.25 verbs host\n"
     "p2p 2/2 2 1.5 verbs host\n"
     "p2p 2/2 65536 4.5 verbs host\n",
     "log:33: these latencies are round trips"},
    {"nvbandwidth.txt",
     {0},
     "p2p 2/1 536870912 10737.42 cuda stream host_to_device 0>0\n"
     "p2p 2/1 536870912 21474.84 cuda stream host_to_device 1>1\n"
     "p2p 2/1 536870912 2684.355 cuda stream device 1>0\n"
     "p2p 2/1 536870912 2147.484 cuda stream device 0>1\n"
     "p2p 2/1 536870912 2796.203 cuda duplex device 0>1\n"
     "p2p 2/1 536870912 2825.636 cuda duplex device 1>0\n",
     "log:7: left out this table: host_to_all_memcpy_ce"},
    {"nvbandwidth.json",
     {0},
     "p2p 2/1 536870912 10737.42 cuda stream device_to_host 0>0\n"
     "p2p 2/1 536870912 21474.84 cuda stream device_to_host 1>1\n"
     "p2p 2/1 536870912 2684.355 cuda stream device 0>1\n"
     "p2p 2/1 536870912 2143.197 cuda stream device 1>0\n",
     ""},
    {"p2p_bandwidth_latency.txt",
     {0},
     "p2p 3/1 160000000 2000 cuda duplex device 0>1\n"
     "p2p 3/1 160000000 16000 cuda duplex host 0>2\n"
     "p2p 3/1 160000000 2000 cuda duplex device 1>0\n"
     "p2p 3/1 160000000 16000 cuda duplex host 1>2\n"
     "p2p 3/1 160000000 16000 cuda duplex host 2>0\n"
     "p2p 3/1 160000000 16000 cuda duplex host 2>1\n"
     "p2p 3/1 16 12 cuda host 0>1\n"
     "p2p 3/1 16 13 cuda host 0>2\n"
     "p2p 3/1 16 12.5 cuda host 1>0\n"
     "p2p 3/1 16 13 cuda host 1>2\n"
     "p2p 3/1 16 14 cuda host 2>0\n"
     "p2p 3/1 16 14.25 cuda host 2>1\n",
     ""},
    {"nccl_tests.json",
     {0},
     "all_gather 2/2 1000000 50 nccl\n"
     "all_gather 2/2 4000000 160.5 nccl\n",
     ""},
    {"rccl_tests.json",
     {0},
     "alltoall 8/2 1000000 50 rccl\n"
     "reduce_scatter 2/1 1000000 40 rccl\n",
     "log:9: left out 1 row: failed validation"},
    {"nccl_inspector.json",
     {0},
     "all_gather 4/2 1000000 50 nccl\n"
     "all_reduce 2/1 1000000 40 nccl\n",
     "log:2: left out 1 row: a single rank does not communicate"},
    {"all_reduce_bench.txt",
     {.nodes = "2"},
     "all_reduce 4/2 32768 32.768\n"
     "all_reduce 4/2 1073741824 26843.55\n"
     "all_reduce 4/2 4000000000 100000\n",
     ""},
    {"ds_bench.txt",
     {.nodes = "2"},
     "all_reduce 4/2 1000000 500\n"
     "all_reduce 4/2 100000000 5000\n"
     "all_gather 4/2 4000000 200\n"
     "p2p 2/1 1000000 100\n",
     "the flag applies only to tables that do not say"},
};

static const char *log_named(const char *name)
{
    return fixture(text_printf("logs/%s", name));
}

START_TEST(gives_the_right_rows)
{
    imported result = import_text(log_named(logs[_i].name), logs[_i].hints);
    ck_assert_msg(result.ok, "%s", result.messages);
    ck_assert_str_eq(result.rows, logs[_i].rows);
    ASSERT_HAS(result.messages, logs[_i].warning);
    ck_assert(logs[_i].warning[0] != '\0' || result.messages[0] == '\0');
}
END_TEST

START_TEST(sees_through_every_disguise)
{
    const char *text = log_named(logs[_i].name);
    for (int disguise = 0; disguise < DISGUISE_COUNT; disguise++) {
        imported result = import_text(disguised(text, disguise), logs[_i].hints);
        ck_assert_msg(result.ok && strcmp(result.rows, logs[_i].rows) == 0, "%s as %d: %s%s",
                      logs[_i].name, disguise, result.rows, result.messages);
    }
}
END_TEST

START_TEST(never_misreads_a_cut_file)
{
    const char *text = log_named(logs[_i].name);
    for (int length = 0; text[length] != '\0'; length++) {
        imported result = import_text(text_printf("%.*s", length, text), logs[_i].hints);
        ck_assert_msg(result.ok ? strncmp(result.rows, logs[_i].rows, strlen(result.rows)) == 0
                                : result.messages[0] != '\0',
                      "%s cut at %d: %s", logs[_i].name, length, result.rows);
    }
}
END_TEST

START_TEST(needs_no_final_newline)
{
    const char *text = log_named(logs[_i].name);
    const char *trimmed = text_printf("%.*s", (int)strlen(text) - 1, text);
    ck_assert_str_eq(import_text(trimmed, logs[_i].hints).rows, logs[_i].rows);
}
END_TEST

START_TEST(reads_several_tools_in_one_file)
{
    const char *text = "";
    const char *rows = "";
    for (size_t i = 0; i < COUNT_OF(logs); i++) {
        if (logs[i].hints.nodes == NULL) {
            text = text_printf("%s%s", text, log_named(logs[i].name));
            rows = text_printf("%s%s", rows, logs[i].rows);
        }
    }
    ck_assert(strcmp(import_text(text, NO_HINTS).rows, rows) == 0);
}
END_TEST

START_TEST(reports_a_cut_row_and_a_cut_matrix)
{
    const char *osu = replaced(log_named("osu_bandwidth.txt"), "25000.00\n", "250");
    ASSERT_HAS(import_text(osu, NO_HINTS).messages, "log:12: left out 1 row: cut off");
    const char *matrix = replaced(log_named("nvbandwidth.txt"), " 1    380.00       N/A\n", "");
    ASSERT_HAS(import_text(matrix, NO_HINTS).messages, "log:23: this matrix is cut off");
    assert_refused("Running device_to_device_memcpy_read_ce.\n"
                   "memcpy CE GPU(row) -> GPU(column) bandwidth (GB/s)\n0 1\n2\n0 N/A 9.00\n9.00\n",
                   NO_HINTS, "log:4: this matrix's lines are wrapped");
    assert_refused(replaced(log_named("nvbandwidth.json"), "\"25\" ]", "\"25\""), NO_HINTS,
                   "log:9: nvbandwidth's JSON is cut off or damaged");
}
END_TEST

START_TEST(names_the_flags_for_what_a_tool_never_prints)
{
    assert_refused(log_named("osu_collective.txt"), NO_HINTS, "pass --ranks and --nodes");
    assert_refused(replaced(log_named("hccl_test.txt"), "all_gather_test", "run"), NO_HINTS,
                   "pass --op and --ranks and --nodes");
    imported pair = import_text(log_named("osu_bandwidth.txt"), NO_HINTS);
    ASSERT_HAS(pair.messages, "pass --nodes 1 or --nodes 2");
    ck_assert_int_eq(pair.last.query.nodes, 0);
}
END_TEST

START_TEST(osu_table_does_not_inherit_a_title)
{
    const char *untitled = "# Size          Latency (us)\n8       1.50\n";
    const char *text = text_printf("%s%s", log_named("osu_collective.txt"), untitled);
    assert_refused(text, (import_hints){.ranks = "8", .nodes = "2"}, "lost its title; pass --op");
    ck_assert_str_eq(import_text(untitled, (import_hints){.op = "p2p", .nodes = "1"}).rows,
                     "p2p 2/1 8 1.5 mpi\n");
}
END_TEST

START_TEST(perftest_checks_its_unit_and_its_setup)
{
    const char *text = log_named("perftest.txt");
    ASSERT_HAS(import_text(replaced(text, "20000.00", "20971.52"), NO_HINTS).messages,
               "log:11: left out 1 row: the printed figures contradict each other");
    assert_refused(replaced(text, ": OFF", ": ON"), NO_HINTS, "a dual-port run adds up two links");
    const char *remark = text_printf("The allocated GPU is idle.\n%s", text);
    ASSERT_HAS(import_text(remark, NO_HINTS).rows, "p2p 2/2 4 0.25 verbs stream host\n");
}
END_TEST

START_TEST(perftest_reads_a_repeated_result_once)
{
    const char *header = " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n";
    const char *row = " 1000 100 0.00 80.00 10.000000\n";
    const char *text =
        text_printf("Send Bidirectional BW Test\n%s%s%s%s", header, header, row, row);
    const char *side = text_printf("results:\n%s 1000 100 0.00 40.00 5.000000\n", header);
    text = text_printf("%s Local %s Remote %s", text, side, side);
    ck_assert_str_eq(import_text(text, NO_HINTS).rows, "p2p 2/2 1000 0.2 verbs duplex host\n");
}
END_TEST

START_TEST(perftest_forgets_a_run_that_died)
{
    const char *gpu = "Picking device No. 0\nallocated GPU buffer of a 16 address\n";
    const char *title = "RDMA_Write BW Test\n";
    const char *table = " #bytes #iterations BW peak[Gb/sec] BW average[Gb/sec] MsgRate[Mpps]\n"
                        " 1000 100 0.00 80.00 10.000000\n";
    const char *died = text_printf("%s%s Dual-port : ON\n%s%s", gpu, title, title, table);
    ck_assert_str_eq(import_text(died, NO_HINTS).rows, "p2p 2/2 1000 0.1 verbs stream host\n");
    const char *both_ends = text_printf("%s%s%s%s%s", gpu, gpu, title, title, table);
    ck_assert_str_eq(import_text(both_ends, NO_HINTS).rows,
                     "p2p 2/2 1000 0.1 verbs stream device\n");
}
END_TEST

START_TEST(csv_may_be_fenced_and_warns_of_a_size_that_looks_rounded)
{
    imported result =
        import_text("```csv\nop,ranks,bytes,time_us\nall_reduce,8,1E+09,5\n```\n", NO_HINTS);
    ck_assert_str_eq(result.rows, "all_reduce 8/0 1000000000 5\n");
    ASSERT_HAS(result.messages, "'1E+09' is taken as exact, but a spreadsheet may have rounded it");
    result = import_text("op,ranks,bytes,time_us\nall_reduce,8,1e+09,5E+03\n", NO_HINTS);
    ck_assert_str_eq(result.messages, "");
}
END_TEST

/* Breaks each line after every `width` bytes, as a terminal does. */
static const char *wrapped(const char *text, size_t width)
{
    char *lines = allocate(2 * strlen(text) + 1, 1);
    for (size_t length = 0, column = 0; *text != '\0'; text++) {
        if (column == width && *text != '\n') {
            lines[length++] = '\n';
            column = 0;
        }
        lines[length++] = *text;
        column = *text == '\n' ? 0 : column + 1;
    }
    const char *kept = text_printf("%s", lines);
    free(lines);
    return kept;
}

START_TEST(never_misreads_wrapped_lines)
{
    const char *text = replaced(text_printf("%s\t", log_named(logs[_i].name)), "\t", "    ");
    const char *right_rows = text_printf("\n%s", logs[_i].rows);
    for (size_t width = 20; width <= 132; width++) {
        imported result = import_text(wrapped(text, width), logs[_i].hints);
        for (const char *row = result.rows; result.ok && *row; row = strchr(row, '\n') + 1)
            ck_assert_msg(strstr(right_rows, text_printf("\n%.*s\n", (int)strcspn(row, "\n"), row)),
                          "%s at %zu columns: %s", logs[_i].name, width, row);
    }
}
END_TEST

START_TEST(a_row_wrapped_in_its_last_number_is_left_out)
{
    const char *perftest = replaced(log_named("perftest.txt"), "0.020000", "0.02\n0000");
    ASSERT_HAS(import_text(perftest, NO_HINTS).messages, "log:11: left out 1 row: cut off");
    const char *matrix = replaced(log_named("p2p_bandwidth_latency.txt"), "13.00\n", "1\n3.00\n");
    ck_assert(!strstr(import_text(matrix, NO_HINTS).rows, " 16 1 cuda"));
    import_hints pair = {.op = "p2p", .nodes = "1"};
    ck_assert_str_eq(import_text("Size Latency (us)\n8 1.5\n16 2\n", pair).rows,
                     "p2p 2/1 8 1.5 mpi\np2p 2/1 16 2 mpi\n");
}
END_TEST

START_TEST(osu_buffers_are_read_across_a_wrapped_line)
{
    const char *osu = "[1,0]<stdout>:# OSU MPI-CUDA Latency Test\n"
                      "[1,0]<stdout>:# Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)\n"
                      "[1,0]<stdout>:# Size  Latency (us)\n"
                      "[1,0]<stdout>:8               1.50\n";
    for (size_t width = 42; width <= 80; width++) {
        const char *trimmed = wrapped(osu, width);
        while (strstr(trimmed, " \n"))
            trimmed = replaced(trimmed, " \n", "\n");
        ck_assert_str_eq(import_text(trimmed, (import_hints){.nodes = "2"}).rows,
                         "p2p 2/2 8 1.5 mpi device_to_host\n");
    }
}
END_TEST

START_TEST(wrapping_does_not_hide_a_failed_validation)
{
    const char *osu = "# OSU MPI Latency Test v7.5\n# Size  Latency (us)  Validation\n"
                      "8               1.50        Fail\n";
    assert_refused(wrapped(osu, 27), NO_HINTS, "log:2: left out this table: its lines are wrapped");
    const char *passed = wrapped(log_named("nccl_tests.txt"), 80);
    ck_assert_str_eq(import_text(passed, NO_HINTS).rows, logs[0].rows);
    assert_refused(replaced(passed, "# Out of bounds values : 0 OK", ""), NO_HINTS, "are wrapped");
}
END_TEST

START_TEST(nccl_json_is_read_however_its_lines_are_broken)
{
    const char *text = log_named("nccl_tests.json");
    imported whole = import_text(text, NO_HINTS);
    ck_assert(whole.last.query.algorithm == MODEL_ALGORITHM_RING);
    ck_assert(whole.last.query.datatype == MODEL_DATATYPE_FP16);
    ck_assert_str_eq(import_text(replaced(text, "{\"", "{\n  \""), NO_HINTS).rows, whole.rows);
    for (size_t width = 60; width < 90; width++)
        ck_assert_str_eq(import_text(wrapped(text, width), NO_HINTS).rows, whole.rows);
    ck_assert_str_eq(import_text(text_printf("main() {\n%s", text), NO_HINTS).rows, whole.rows);
}
END_TEST

START_TEST(nccl_json_names_what_is_wrong)
{
    const char *text = log_named("nccl_tests.json");
    assert_refused(text_printf("%.60s", text), NO_HINTS, "nccl-tests' JSON is cut off");
    assert_refused(replaced(text, "\"time\"", "\"cpu_time\""), NO_HINTS, "the CPU's time");
    assert_refused(replaced(text, "\"count\":0", "\"count\":2"), NO_HINTS, "failed validation");
    assert_refused(replaced(text, "all_gather", "all_reduce"), NO_HINTS,
                   "contradict the operation");
    ASSERT_HAS(import_text(replaced(text, "160.5", "16.05"), NO_HINTS).messages,
               "contradict each other");
    ASSERT_HAS(import_text(replaced(text, "160.5", "\"nan\""), NO_HINTS).messages, "garbled");
    assert_refused("{\"size\": 8, \"time\": 2}\n", NO_HINTS, "unknown format");
}
END_TEST

START_TEST(a_cut_record_costs_only_its_row)
{
    const char *text = log_named("nccl_inspector.json");
    const char *rows = import_text(text, NO_HINTS).rows;
    imported result = import_text(text_printf("%.70s\n%s%.12s", text, text, text), NO_HINTS);
    ck_assert_str_eq(result.rows, rows);
    ASSERT_HAS(result.messages, "log:1: left out 1 row: cut off");
    ASSERT_HAS(result.messages, "log:5: left out 1 row: cut off");
}
END_TEST

START_TEST(rccl_csv_is_read_with_or_without_its_unnamed_column)
{
    const char *text = log_named("rccl_tests.csv");
    const char *row = "all_reduce 4/2 1000000 50 rccl\n";
    ck_assert_str_eq(import_text(text, NO_HINTS).rows, row);
    ck_assert_str_eq(import_text(replaced(text, " ranks,", "nodes,ranks,"), NO_HINTS).rows, row);
    ck_assert_str_eq(import_text(replaced(replaced(text, ",", ";"), ".", ","), NO_HINTS).rows, row);
    ck_assert_str_eq(import_text(replaced(text, ",", "\t"), NO_HINTS).rows, row);
    const char *alone =
        replaced(replaced(text, "ranks, rankspernode, gpusperrank", "gpus"), "2,4,2,1", "4");
    ck_assert_str_eq(import_text(alone, NO_HINTS).rows, "all_reduce 4/1 1000000 50 rccl\n");
    ASSERT_HAS(import_text(replaced(text, ",37.500000,\"0\"\n", ",3"), NO_HINTS).messages,
               "log:3: left out 1 row: cut off");
    assert_refused(replaced(text, "2,4,2,1", "2,8,4,1"), NO_HINTS,
                   "contradicts the operation or the ranks");
}
END_TEST

START_TEST(torch_benchmarks_ask_for_what_they_do_not_show)
{
    const char *bench = log_named("all_reduce_bench.txt");
    const char *ds = log_named("ds_bench.txt");
    assert_refused(bench, NO_HINTS, "does not print where it ran; pass --nodes");
    assert_refused(ds, NO_HINTS, "does not print where it ran; pass --nodes");
    assert_refused(replaced(bench, "4 ranks", "8 ranks"), (import_hints){.nodes = "2"},
                   "contradicts the operation or the ranks");
    ASSERT_HAS(
        import_text(replaced(ds, "5.000 ms", "5.000 us"), (import_hints){.nodes = "2"}).messages,
        "contradict each other");
    assert_refused(strchr(ds, '\n'), NO_HINTS, "lost its title; pass --op and --ranks and --nodes");
    ASSERT_HAS(import_text(strchr(ds, '\n'), (import_hints){"all_reduce", "4", "2"}).rows,
               "all_reduce 4/2 1000000 500\n");
}
END_TEST

START_TEST(an_average_below_a_table_shows_that_it_is_whole)
{
    const char *text = replaced(log_named("nccl_tests.txt"), "Out of bounds values : 0 OK",
                                "Avg bus bandwidth : 50");
    ck_assert_str_eq(import_text(text, NO_HINTS).messages, "");
}
END_TEST

START_TEST(csv_passes_through_and_takes_missing_nodes_from_the_flag)
{
    const char *text = log_named("measurements.csv");
    const char *rows = "all_reduce 16/2 1024 30.5\nall_gather 8/1 1048576 45\n";
    ck_assert_str_eq(import_text(text, NO_HINTS).rows, rows);
    ck_assert_str_eq(import_text(replaced(text, ",", "\t"), NO_HINTS).rows, rows);
    const char *with_bars = text_printf("sep=|\n%s", replaced(text, ",", "|"));
    ck_assert_str_eq(import_text(with_bars, NO_HINTS).rows, rows);
    ck_assert_str_eq(import_text(replaced(text, "16,2", "16,"), (import_hints){.nodes = "2"}).rows,
                     rows);
    ASSERT_HAS(import_text(replaced(text, "nodes", "ranks_per_node"), NO_HINTS).messages,
               "'ranks_per_node' is not read; state the nodes in a column 'nodes'");
    assert_refused(replaced(text, "30.5", "fast"), NO_HINTS, "log:2: time_us");
    assert_refused(replaced(text, "time_us", "took"), NO_HINTS, "'time_us' is missing");
}
END_TEST

START_TEST(csv_beside_a_log_is_not_dropped_silently)
{
    const char *log = log_named("nccl_tests.txt");
    const char *csv = log_named(_i ? "rccl_tests.csv" : "measurements.csv");
    ASSERT_HAS(import_text(text_printf("%s%s", csv, log), NO_HINTS).messages,
               "log:1: left out this CSV table");
    ASSERT_HAS(import_text(text_printf("%s%s", log, csv), NO_HINTS).messages,
               "left out this CSV table");
    const char *command = "$ flitwise predict --op all_reduce --ranks 4 --bytes 1G\n";
    ck_assert_str_eq(import_text(text_printf("%s%s", command, log), NO_HINTS).messages, "");
}
END_TEST

START_TEST(nvbandwidth_arrows_survive_a_web_page)
{
    const char *text = log_named("nvbandwidth.txt");
    const char *escaped = replaced(replaced(text, "<", "&lt;"), ">", "&gt;");
    ck_assert_str_eq(import_text(escaped, NO_HINTS).rows, import_text(text, NO_HINTS).rows);
}
END_TEST

START_TEST(a_quote_before_a_wide_size_does_not_hide_its_row)
{
    const char *text = log_named("nccl_tests.txt");
    ck_assert_str_eq(import_text(replaced(text, " 1073741824 ", "\"1073741824 "), NO_HINTS).rows,
                     import_text(text, NO_HINTS).rows);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("log formats");
    TCase *tests = scratch_case(suite, "all");
    tcase_add_loop_test(tests, gives_the_right_rows, 0, COUNT_OF(logs));
    tcase_add_loop_test(tests, sees_through_every_disguise, 0, COUNT_OF(logs));
    tcase_add_loop_test(tests, never_misreads_a_cut_file, 0, COUNT_OF(logs));
    tcase_add_loop_test(tests, needs_no_final_newline, 0, COUNT_OF(logs));
    tcase_add_loop_test(tests, never_misreads_wrapped_lines, 0, COUNT_OF(logs));
    tcase_add_test(tests, a_row_wrapped_in_its_last_number_is_left_out);
    tcase_add_test(tests, osu_buffers_are_read_across_a_wrapped_line);
    tcase_add_test(tests, wrapping_does_not_hide_a_failed_validation);
    tcase_add_test(tests, reads_several_tools_in_one_file);
    tcase_add_test(tests, reports_a_cut_row_and_a_cut_matrix);
    tcase_add_test(tests, names_the_flags_for_what_a_tool_never_prints);
    tcase_add_test(tests, osu_table_does_not_inherit_a_title);
    tcase_add_test(tests, perftest_checks_its_unit_and_its_setup);
    tcase_add_test(tests, perftest_reads_a_repeated_result_once);
    tcase_add_test(tests, perftest_forgets_a_run_that_died);
    tcase_add_test(tests, csv_may_be_fenced_and_warns_of_a_size_that_looks_rounded);
    tcase_add_test(tests, nccl_json_is_read_however_its_lines_are_broken);
    tcase_add_test(tests, nccl_json_names_what_is_wrong);
    tcase_add_test(tests, a_cut_record_costs_only_its_row);
    tcase_add_test(tests, rccl_csv_is_read_with_or_without_its_unnamed_column);
    tcase_add_test(tests, torch_benchmarks_ask_for_what_they_do_not_show);
    tcase_add_test(tests, an_average_below_a_table_shows_that_it_is_whole);
    tcase_add_test(tests, csv_passes_through_and_takes_missing_nodes_from_the_flag);
    tcase_add_loop_test(tests, csv_beside_a_log_is_not_dropped_silently, 0, 2);
    tcase_add_test(tests, nvbandwidth_arrows_survive_a_web_page);
    tcase_add_test(tests, a_quote_before_a_wide_size_does_not_hide_its_row);
    return suite;
}
