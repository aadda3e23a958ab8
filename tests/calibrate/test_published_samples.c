/* Real logs, from a folder that is not part of the project. FLITWISE_SAMPLES in CMake names it. */
#include "calibrate/imported.h"

#include "measure/csv/csv_file.h"
#include "measure/support/allocate.h"

#include <glob.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    EXIT_SKIPPED = 77
};

/* The columns of expected.csv. */
enum {
    FILE_NAME,
    OP,
    RANKS,
    NODES,
    SIZES,
    LARGEST_BYTES,
    LARGEST_TIME_US
};

static long count_distinct_sizes(const char *rows)
{
    long count = 0;
    long long largest = 0;
    for (const char *row = rows; *row != '\0'; row = strchr(row, '\n') + 1) {
        long long bytes = strtoll(strchr(strchr(row, '/'), ' '), NULL, 10);
        count += bytes > largest ? 1 : 0;
        largest = bytes > largest ? bytes : largest;
    }
    return count;
}

static void assert_as_expected(imported result, char *const *cells)
{
    const model_query *last = &result.last.query;
    const char *got =
        text_printf("%s %d %d %ld %lld %.9g", model_word(MODEL_WORDS_OP, (int)last->op),
                    last->ranks, last->nodes, count_distinct_sizes(result.rows),
                    (long long)last->bytes, result.last.time_s * 1e6);
    const char *wanted =
        text_printf("%s %s %s %s %s %.9g", cells[OP], cells[RANKS], cells[NODES], cells[SIZES],
                    cells[LARGEST_BYTES], strtod(cells[LARGEST_TIME_US], NULL));
    ck_assert_msg(result.ok && strcmp(got, wanted) == 0, "%s: %s %s", cells[FILE_NAME], got,
                  result.messages);
}

/* Returns whether it needs no flag. */
static bool check_expected_log(char *const *cells)
{
    const char *text = read_text(text_printf("%s/%s", SAMPLES, cells[FILE_NAME]));
    imported bare = import_text(text, NO_HINTS);
    if (strstr(text, "FAILED") != NULL) {
        ASSERT_HAS(bare.messages, "failed validation");
        return false;
    }
    if (bare.ok)
        assert_as_expected(bare, cells);
    else
        ASSERT_HAS(bare.messages, "; pass --");
    import_hints hints = {cells[OP], cells[RANKS], cells[NODES]};
    assert_as_expected(import_text(text, hints), cells);
    return bare.ok;
}

START_TEST(expected_values_come_out_and_half_need_no_flag)
{
    model_error error;
    FILE *file = fopen(SAMPLES "/expected.csv", "rb");
    csv_reader *reader = csv_reader_open(file, "expected.csv");
    csv_row row;
    ck_assert(csv_reader_next(reader, &row, &error));
    int logs = 0;
    int without_flags = 0;
    for (; csv_reader_next(reader, &row, &error) && row.count > LARGEST_TIME_US; logs++)
        without_flags += check_expected_log(row.cells) ? 1 : 0;
    csv_reader_close(reader);
    fclose(file);
    ck_assert(logs > 0 && 2 * without_flags >= logs);
}
END_TEST

static const struct {
    const char *pattern;
    import_hints hints;
} folders[] = {
    {"?ccl-tests/*", {0}},
    {"hccl_test/*", {"all_reduce", "8", "1"}},
    {"osu/*allreduce*", {NULL, "4", "2"}},
    {"osu/*osu_[bl]*", {0}},
    {"perftest/*", {0}},
    {"nvbandwidth/*", {0}},
    {"p2pBandwidthLatencyTest/*", {0}},
};

static void check_disguises(const char *path, import_hints hints)
{
    const char *text = read_text(path);
    imported plain = import_text(text, hints);
    ck_assert_msg(plain.ok || strstr(plain.messages, "; pass --") != NULL ||
                      strstr(plain.messages, "failed validation") != NULL,
                  "%s: %s", path, plain.messages);
    for (int disguise = 0; disguise < DISGUISE_COUNT; disguise++)
        ck_assert_msg(strcmp(import_text(disguised(text, disguise), hints).rows, plain.rows) == 0,
                      "%s as %d", path, disguise);
}

START_TEST(every_log_is_read_in_every_disguise)
{
    glob_t paths;
    ck_assert(glob(text_printf("%s/%s", SAMPLES, folders[_i].pattern), 0, NULL, &paths) == 0);
    for (size_t i = 0; i < paths.gl_pathc; i++)
        check_disguises(paths.gl_pathv[i], folders[_i].hints);
    globfree(&paths);
}
END_TEST

START_TEST(every_topology_gives_a_system)
{
    static const char *const patterns[] = {"nvidia-smi-topo/*", "nccl-topo-xml/*", "ib*/*"};
    glob_t paths;
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        ck_assert(glob(text_printf("%s/%s", SAMPLES, patterns[i]), i > 0 ? GLOB_APPEND : 0, NULL,
                       &paths) == 0);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        outcome result = run_calibrate("topology -", read_text(paths.gl_pathv[i]));
        ck_assert_msg(result.status == 0, "%s: %s", paths.gl_pathv[i], result.err);
        ASSERT_HAS(result.out, "\nextends: ");
    }
    globfree(&paths);
}
END_TEST

Suite *make_suite(void)
{
    if (access(SAMPLES "/expected.csv", R_OK) != 0) {
        puts("Skipped: there are no published samples in " SAMPLES);
        exit(EXIT_SKIPPED);
    }
    Suite *suite = suite_create("published samples");
    TCase *tests = scratch_case(suite, "all");
    tcase_add_test(tests, expected_values_come_out_and_half_need_no_flag);
    tcase_add_loop_test(tests, every_log_is_read_in_every_disguise, 0, COUNT_OF(folders));
    tcase_add_test(tests, every_topology_gives_a_system);
    return suite;
}
