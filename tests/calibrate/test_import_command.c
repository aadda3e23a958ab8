/* `calibrate import` as a program: its inputs, its output and its exit status. */
#include "calibrate/scratch.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *good_log(void)
{
    return fixture("logs/nccl_tests.txt");
}

START_TEST(its_output_reads_back_unchanged)
{
    const char *text = text_printf("%s%s%s", good_log(), fixture("logs/perftest.txt"),
                                   fixture("logs/nvbandwidth.json"));
    outcome first = run_calibrate("import -", text);
    ck_assert_int_eq(first.status, 0);
    ASSERT_HAS(first.out, "\nstandard input,,all_reduce,4,2,,1048576,30.49,nccl,");
    ck_assert_str_eq(run_calibrate("import -", first.out).out, first.out);
}
END_TEST

START_TEST(one_nodes_flag_for_different_groups_is_reported)
{
    const char *table = "# OSU MPI Allreduce Latency Test v7.4\n# Size Avg Latency(us)\n8 12.50\n";
    outcome same =
        run_calibrate("import --ranks 16 --nodes 2 -", text_printf("%s%s", table, table));
    ck_assert_str_eq(same.err, "");
    const char *header =
        "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
    const char *row = "1073741824 268435456 float sum -1 5000.0 214.75";
    outcome mixed = run_calibrate(
        "import --op all_reduce --nodes 2 -",
        text_printf("%s%s 402.65 0 5000.0 214.75 402.65 0\n%s%s 416.07 0 5000.0 214.75 416.07 0\n",
                    header, row, header, row));
    ASSERT_HAS(mixed.err, "--nodes 2 is applied to tables of both 16 and 32 ranks");
}
END_TEST

START_TEST(folders_are_read_in_order_and_other_files_skipped)
{
    ck_assert(mkdir("logs", 0700) == 0 && mkdir("logs/a", 0700) == 0);
    write_text("logs/b.log", good_log());
    write_text("logs/a/z.log", good_log());
    write_text("logs/.hidden", good_log());
    write_text("logs/notes.md", "Ran on Friday.\n");
    ck_assert(symlink("..", "logs/a/loop") == 0 && mkfifo("logs/pipe", 0600) == 0);
    outcome result = run_calibrate("import logs/", "");
    ck_assert_int_eq(result.status, 0);
    const char *first = strstr(result.out, "\nlogs/a/z.log,");
    ck_assert(first != NULL && strstr(first, "\nlogs/b.log,") != NULL);
    ck_assert(strstr(strchr(result.out, '\n'), "hidden") == NULL &&
              strstr(result.out, "loop") == NULL);
    ASSERT_HAS(result.err, "logs/notes.md: skipped: unknown format");
}
END_TEST

START_TEST(bad_input_gets_its_cause)
{
    assert_bad_input("import", "", "name a log");
    assert_bad_input("import absent.log", "", "absent.log: No such file");
    assert_bad_input("import -", "", "standard input: the file is empty");
    assert_bad_input("import -", "1 2.0\n2 3.0\n", "unknown format");
    assert_bad_input("import -", "# nThread 1 nGpus 8 minBytes 8\n", "the file is cut off");
    assert_bad_input("import -", "CA 'mlx5_0'\n", "pass it to `calibrate topology`");
    assert_bad_input("import --op all_redcue -", good_log(), "all_reduce");
    assert_bad_input("import --nodes 0 -", good_log(), "--nodes: ");
    assert_bad_input("import -", text_printf("%2000000d", 1), "longer than the limit of 1 MiB");
}
END_TEST

START_TEST(utf16_and_oversized_files_are_refused)
{
    FILE *file = fopen("wide.log", "wb");
    ck_assert(file != NULL && fwrite("\xFF\xFE#\0 \0n\0", 1, 8, file) == 8 && fclose(file) == 0);
    assert_bad_input("import wide.log", "", "save it as UTF-8");
    ck_assert(truncate("wide.log", (off_t)3 << 30) == 0);
    assert_bad_input("import wide.log", "", "larger than the limit of 2 GiB");
}
END_TEST

START_TEST(one_bad_file_means_no_output)
{
    write_text("good.log", good_log());
    assert_bad_input("import good.log first second", "", "first: No such file");
    assert_bad_input("import --output new.csv good.log first second", "", "second: No such file");
    ck_assert(access("new.csv", F_OK) != 0);
    write_text("old.csv", "kept");
    assert_bad_input("import --force --output old.csv good.log first", "", "first");
    ck_assert_str_eq(read_text("old.csv"), "kept");
}
END_TEST

START_TEST(a_file_is_replaced_only_with_force)
{
    const char *expected = run_calibrate("import -", good_log()).out;
    ck_assert_int_eq(run_calibrate("import --output new.csv -", good_log()).status, 0);
    ck_assert_str_eq(read_text("new.csv"), expected);
    write_text("old.csv", "kept");
    ck_assert(chmod("old.csv", 0640) == 0 && symlink("old.csv", "link.csv") == 0);
    assert_bad_input("import --output old.csv -", good_log(), "old.csv exists; pass --force");
    ck_assert_str_eq(read_text("old.csv"), "kept");
    ck_assert_int_eq(run_calibrate("import --output link.csv --force -", good_log()).status, 0);
    ck_assert_str_eq(read_text("old.csv"), expected);
    struct stat status;
    ck_assert(stat("old.csv", &status) == 0 && (status.st_mode & 0777) == 0640);
    assert_bad_input("import --output absent/new.csv -", good_log(), "cannot write absent/new.csv");
}
END_TEST

START_TEST(no_output_replaces_an_input)
{
    ck_assert(mkdir("logs", 0700) == 0);
    write_text("logs/a.log", good_log());
    ck_assert(symlink("logs/a.log", "soft.html") == 0 && link("logs/a.log", "hard") == 0);
    static const char *const commands[] = {
        "import --force --output logs/a.log logs/a.log",
        "import --force --output logs/../logs/a.log logs",
        "import --force --output soft.html logs/a.log",
        "import --force --output logs/a.log soft.html",
        "import --force --output hard logs",
        "check --system dgx-h100 --report soft.html logs",
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        outcome result = run_calibrate(commands[i], "");
        ck_assert_msg(result.status == 2 && strstr(result.err, "is an input"), "%s", commands[i]);
        ck_assert_str_eq(read_text("logs/a.log"), good_log());
    }
    for (int again = 0; again < 2; again++)
        ck_assert_int_lt(
            run_calibrate("check --system dgx-h100 --report logs/r.html logs", "").status, 2);
}
END_TEST

START_TEST(no_output_replaces_a_topology_or_any_file_of_the_base)
{
    write_text("topo.txt", fixture("topologies/nvidia_smi_pcie.txt"));
    write_text("link.yaml", "format: 1\nname: ours\nextends: ib-hdr\nlatency: 2us\n");
    write_text("parent.yaml", "format: 1\nname: parent\nextends: pcie-gen4\n"
                              "tiers: {network: {link: link.yaml}}\n");
    write_text("base.yaml", "format: 1\nname: base\nextends: parent.yaml\n");
    static const char *const files[] = {"topo.txt", "base.yaml", "parent.yaml", "link.yaml"};
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        assert_bad_input(
            text_printf("topology --base base.yaml --force --output ./%s topo.txt", files[i]), "",
            "is an input");
}
END_TEST

START_TEST(a_compressed_file_is_called_so)
{
    assert_bad_input("import -", "\x1f\x8b\x08\x08no zero byte follows", "zcat");
    assert_bad_input("topology -", "\x28\xb5\x2f\xfd\x04", "zstdcat");
}
END_TEST

START_TEST(a_file_name_stays_text)
{
    write_text("=1+2,\"x\"\xFF", good_log());
    outcome result = run_calibrate("import =1+2,\"x\"\xFF", "");
    ASSERT_HAS(result.out, "\n\"'=1+2,\"\"x\"\"?\",,all_reduce,");
    ck_assert_str_eq(run_calibrate("import -", result.out).out, result.out);
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("import command");
    TCase *tests = scratch_case(suite, "all");
    tcase_add_test(tests, its_output_reads_back_unchanged);
    tcase_add_test(tests, folders_are_read_in_order_and_other_files_skipped);
    tcase_add_test(tests, bad_input_gets_its_cause);
    tcase_add_test(tests, utf16_and_oversized_files_are_refused);
    tcase_add_test(tests, one_bad_file_means_no_output);
    tcase_add_test(tests, a_file_is_replaced_only_with_force);
    tcase_add_test(tests, no_output_replaces_an_input);
    tcase_add_test(tests, no_output_replaces_a_topology_or_any_file_of_the_base);
    tcase_add_test(tests, a_compressed_file_is_called_so);
    tcase_add_test(tests, a_file_name_stays_text);
    tcase_add_test(tests, one_nodes_flag_for_different_groups_is_reported);
    return suite;
}
