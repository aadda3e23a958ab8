/* Measurement CSV as people save and type it. */
#include "command.h"
#include "measure/timings/measurement.h"
#include "measure/timings/measurement_csv.h"

#include <stdlib.h>

#define HEADER     "op,ranks,bytes,time_us\n"
#define SEMICOLONS "op;ranks;bytes;time_us\n"
#define CLEAN_ROW  "all_gather,8,1048576,1234.5\n"

typedef struct rows_read {
    measurement last;
    char run[64];
    int count;
} rows_read;

static bool keep_last(const measurement *row, void *context, model_error *error)
{
    (void)error;
    rows_read *rows = context;
    rows->last = *row;
    snprintf(rows->run, sizeof rows->run, "%s", row->run);
    rows->count++;
    return true;
}

static bool read_bytes(const char *text, size_t length, rows_read *rows, model_error *error)
{
    *rows = (rows_read){0};
    FILE *file = must_have(tmpfile());
    ck_assert(fwrite(text, 1, length, file) == length && fseek(file, 0, SEEK_SET) == 0);
    bool ok = measurements_read(file, "t.csv", keep_last, rows, error);
    fclose(file);
    return ok;
}

static rows_read read_good(const char *text)
{
    rows_read rows;
    model_error error = {""};
    ck_assert_msg(read_bytes(text, strlen(text), &rows, &error), "%s", error.message);
    return rows;
}

static const char *const same_timing[] = {
    HEADER CLEAN_ROW,
    HEADER "all_gather,8,1048576,1234.5",
    "\xef\xbb\xbfop,ranks,bytes,time_us\r\nall_gather,8,1048576,1234.5\r\n",
    "op,ranks,bytes,time_us\rall_gather,8,1048576,1234.5\r",
    "Time (\u00b5s),BYTES,Ranks,Op\n1234.5,1048576,8,AllGather\n",
    " op , ranks , bytes , time_us \n all-gather ,\t8 , \" 1048576 \" ,\u00a01234.5\u00a0\n",
    "\n,,,\n" HEADER "\n , , ,\n# a remark\n" CLEAN_ROW ",,,\n\n",
    "Timings, March\nexported; by us\n\n" HEADER CLEAN_ROW,
    "op,ranks,bytes,time_us,,\nall_gather,8,1048576,1234.5,,\n",
    ",op,ranks,bytes,time_us,notes\n0,all_gather,8,1048576,1234.5,\"two\nlines, \"\"quoted\"\"\"\n",
    "op\tranks\tbytes\ttime_us\nall_gather\t8\t1048576\t1234.5\n",
    "sep=|\nop|ranks|bytes|time_us\nall_gather|8|1048576|1234.5\n",
    "\xef\xbb\xbfsep=;\r\n" SEMICOLONS "all_gather;8;1048576;1234,5\n",
    SEMICOLONS "all_gather;8;1.048.576;1.234,50\n",
    SEMICOLONS "all_gather;8;1\u202f048\u202f576;1 234,5\n",
    SEMICOLONS "all_gather;8;1'048'576;1'234.5\n",
    SEMICOLONS "all_gather;8,0;1,048576E+06;1,2345E+03\n",
    HEADER "all_gather,8,\"1,048,576\",\"1,234.5\"\n",
    HEADER "all_gather,8,\"10,48,576\",\"1234,5\"\n",
    HEADER "all_gather,8.0,1048576.0,1.2345e3\n",
    HEADER "all_gather,8,1M,1.2345 ms\n",
    HEADER "all_gather,8,1 MiB,1234.5 \u00b5s\n",
    "op,ranks,bytes,time_us,nodes,algorithm\nall_gather,8,1048576,1234.5,NA,N/A\n",
    "op,ranks,bytes,time_us,nodes,algorithm\n" CLEAN_ROW,
    HEADER "\xef\xbb\xbf" HEADER CLEAN_ROW,
};

START_TEST(each_form_gives_the_same_timing)
{
    rows_read rows = read_good(same_timing[_i]);
    ck_assert_int_eq(rows.count, 1);
    ck_assert_int_eq(rows.last.query.op, MODEL_ALL_GATHER);
    ck_assert_int_eq(rows.last.query.ranks, 8);
    ck_assert_int_eq(rows.last.query.nodes, 0);
    ck_assert_int_eq(rows.last.query.bytes, 1 << 20);
    ASSERT_CLOSE(rows.last.time_s, 1234.5e-6);
}
END_TEST

static const struct {
    const char *text;
    int64_t bytes;
    double time_us;
} three_digits[] = {
    {HEADER "p2p,2,\"1,024\",1.234\n", 1024, 1.234},
    {HEADER "p2p,2,\"8,000\",1.5\n", 8000, 1.5},
    {HEADER "p2p,2,8.000,1.500\n", 8, 1.5},
    {HEADER "p2p,2,8,1.5\np2p,2,8,\"1,234\"\n", 8, 1234},
    {HEADER "p2p,2,1.500 KiB,0.125\n", 1536, 0.125},
    {HEADER "p2p,2,1 GB,1\n", 1000000000, 1},
    {HEADER "p2p,2,1.5e9,1\n", 1500000000, 1},
    {SEMICOLONS "p2p;2;1.024;1,234\n", 1024, 1.234},
    {SEMICOLONS "p2p;2;8;1,5\np2p;2;8.000;1.234\n", 8000, 1234},
    {SEMICOLONS "p2p;2;8;1.5\np2p;2;8;1.234\n", 8, 1.234},
};

START_TEST(the_file_settles_what_a_mark_means)
{
    rows_read rows = read_good(three_digits[_i].text);
    ck_assert_int_eq(rows.last.query.bytes, three_digits[_i].bytes);
    ASSERT_CLOSE(rows.last.time_s, three_digits[_i].time_us * 1e-6);
}
END_TEST

static const char *const refusals[][2] = {
    {"", "t.csv: the file is empty"},
    {HEADER, "no timings"},
    {CLEAN_ROW, "t.csv:1: no header row"},
    {"op,ranks,bytse,time_us\n" CLEAN_ROW, "t.csv:1: the column 'bytes' is missing; there is one"},
    {"op,ranks,bytes,time_ms\n" CLEAN_ROW, "'time_us' is missing"},
    {"op,ranks,bytes,time_us,Ranks\n" CLEAN_ROW, "'ranks' appears twice"},
    {HEADER "\r\n\r\nall_gathre,8,8,1\n", "t.csv:4: op: "},
    {HEADER "all_gathre,8,8,1\n", "all_gather"},
    {HEADER "p2p,2,8,12,5\n", "t.csv:2: 5 cells, but the header has 4"},
    {HEADER "p2p,2,8\n", "time_us has no value"},
    {HEADER "p2p,0,8,1\n", "ranks: '0' is not a whole number"},
    {HEADER "p2p,2.5,8,1\n", "ranks: '2.5' is not a whole number"},
    {HEADER "p2p,99999999999,8,1\n", "ranks: "},
    {HEADER "p2p,2,-8,1\n", "bytes: "},
    {HEADER "p2p,2,1e30,1\n", "bytes: '1e30' is not a size"},
    {HEADER "p2p,2,8,0\n", "time_us: '0' must be above zero"},
    {HEADER "p2p,2,8,nan\n", "time_us: "},
    {HEADER "p2p,2,8,1e300\n", "time_us: "},
    {HEADER "p2p,2,1.07E+09,1\n", "'1.07E+09' has been rounded by a spreadsheet"},
    {SEMICOLONS "p2p;2;1,07E+09;1\n", "rounded by a spreadsheet"},
    {HEADER "p2p,2,8,\"1,234\"\n", "'1,234' is ambiguous"},
    {SEMICOLONS "p2p;2;8;1.234\n", "'1.234' is ambiguous"},
    {SEMICOLONS "p2p;2;8;1,234\np2p;2;8;1.5\n", "t.csv:3: time_us: '1.5' has '.' as its decimal"},
    {HEADER "p2p,2,8,1.2.3\n", "misplaced separator"},
    {HEADER "p2p,2,8,\"1\np2p,2,8,1\n", "t.csv:2: a quote is never closed"},
    {HEADER "p2p,2,8,1\"\n", "t.csv:2: a stray quote"},
    {"run," HEADER "caf\xe9," CLEAN_ROW, "not UTF-8"},
    {"rank_list," HEADER "0-7," CLEAN_ROW, "'rank_list' cannot be read"},
    {"layer," HEADER "ncl," CLEAN_ROW, "did you mean 'nccl'?"},
};

START_TEST(a_fault_is_named)
{
    rows_read rows;
    model_error error;
    ck_assert(!read_bytes(refusals[_i][0], strlen(refusals[_i][0]), &rows, &error));
    ASSERT_SAYS(error.message, refusals[_i][1]);
}
END_TEST

START_TEST(utf16_is_named)
{
    static const char text[] = "\xff\xfeo\0p\0,\0";
    rows_read rows;
    model_error error;
    ck_assert(!read_bytes(text, sizeof text, &rows, &error));
    ASSERT_SAYS(error.message, "UTF-16");
}
END_TEST

START_TEST(an_endless_row_is_refused)
{
    static char text[2 << 20];
    memset(text, "x,\n"[_i], sizeof text);
    text[0] = _i == 2 ? '"' : 'x';
    rows_read rows;
    model_error error;
    ck_assert(!read_bytes(text, sizeof text, &rows, &error));
    ASSERT_SAYS(error.message, "t.csv:1: the row is longer than 1 MiB");
}
END_TEST

static measurement row_with_every_field(void)
{
    measurement row = MEASUREMENT_INIT;
    row.run = "=1+1, \"x\"";
    row.layer = LAYER_VERBS;
    row.mode = MODE_DUPLEX;
    row.memory = MEMORY_HOST_TO_DEVICE;
    row.spread = 0.025;
    /* clang-format off */
    row.query = (model_query){
        sizeof(model_query), MODEL_P2P, 64, INT64_C(1) << 40, 8, 4, 2, 3, 0, 5, {4, 4, 8}, 5, true,
        MODEL_ALGORITHM_NVLS_TREE, MODEL_PROTOCOL_LL128, MODEL_DATATYPE_FP8, MODEL_LAUNCH_GRAPH,
        16, 1.5, 8, 4, MODEL_KERNEL_PUSH, 0, 0, 0, 0, 0};
    /* clang-format on */
    return row;
}

static char *written(const measurement *row)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = must_have(open_memstream(&text, &length));
    measurements_write_header(out);
    measurement_write(out, row);
    fclose(out);
    return text;
}

START_TEST(what_is_written_reads_back)
{
    static const double times_us[] = {17.93, 0.05, 1200, 1.23456789, 98765432.1};
    measurement row = row_with_every_field();
    row.time_s = times_us[_i] * 1e-6;
    char *text = written(&row);
    ASSERT_SAYS(text, "run,system,op,ranks,nodes,algorithm,bytes,time_us,layer,");
    ASSERT_SAYS(text, "\n\"'=1+1, \"\"x\"\"\",,p2p,64,8,nvls_tree,1099511627776,");
    ASSERT_SAYS(text, ",verbs,duplex,host_to_device,0.025,ll128,fp8,graph,16,4,2,3,0,5,4x4x8,xz,"
                      "true,1.5,8,4,push,,,,,\n");
    rows_read rows = read_good(text);
    ck_assert_str_eq(rows.run, row.run);
    ASSERT_CLOSE(rows.last.time_s, row.time_s);
    rows.last.run = rows.run;
    char *again = written(&rows.last);
    ck_assert_str_eq(again, text);
    free(again);
    free(text);
}
END_TEST

Suite *make_suite(void)
{
    TCase *tests = NULL;
    Suite *suite = suite_with_case("measurements", &tests);
    tcase_add_loop_test(tests, each_form_gives_the_same_timing, 0, COUNT_OF(same_timing));
    tcase_add_loop_test(tests, the_file_settles_what_a_mark_means, 0, COUNT_OF(three_digits));
    tcase_add_loop_test(tests, a_fault_is_named, 0, COUNT_OF(refusals));
    tcase_add_test(tests, utf16_is_named);
    tcase_add_loop_test(tests, an_endless_row_is_refused, 0, 3);
    tcase_add_loop_test(tests, what_is_written_reads_back, 0, 5);
    return suite;
}
