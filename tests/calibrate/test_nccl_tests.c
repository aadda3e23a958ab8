/* What an nccl-tests log shows of its operation, ranks and nodes, and what it leaves open. */
#include "calibrate/imported.h"

#include "measure/support/allocate.h"

typedef struct printed_op {
    const char *reduction;
    int root;
    bool shared_out;
    const char *in_place_check;
} printed_op;

static const printed_op ops[] = {
    [MODEL_ALL_REDUCE] = {"sum", -1, false, "0"},    [MODEL_ALL_GATHER] = {"none", -1, true, "0"},
    [MODEL_REDUCE_SCATTER] = {"sum", -1, true, "0"}, [MODEL_ALLTOALL] = {"none", -1, true, "N/A"},
    [MODEL_BROADCAST] = {"none", 0, false, "0"},     [MODEL_REDUCE] = {"sum", 0, false, "0"},
    [MODEL_GATHER] = {"none", 0, true, "0"},         [MODEL_SCATTER] = {"none", 0, true, "0"},
    [MODEL_SENDRECV] = {"sum", -1, false, "N/A"},
};

static const char header[] =
    "# size count type redop root time algbw busbw #wrong time algbw busbw #wrong\n";
static const char footer[] = "# Out of bounds values : 0 OK\n";

/* 240 MB in 1200 us. */
static const char *row(model_op op, int ranks)
{
    const printed_op *printed = &ops[op];
    const char *result = text_printf("1200.0 200.00 %.2f", 200 * model_bus_factor(op, ranks));
    return text_printf("240000000 %d float %s %d %s 0 %s %s\n",
                       60000000 / (printed->shared_out ? ranks : 1), printed->reduction,
                       printed->root, result, result, printed->in_place_check);
}

static const char *table(model_op op, int ranks)
{
    return text_printf("%s%s%s", header, row(op, ranks), footer);
}

static const char *rank_lines(int first, int last, int per_node, int groups)
{
    const char *lines = "";
    for (int rank = first; rank <= last; rank++)
        lines = text_printf("%s# Rank %d Group %d Pid 9 on n%d device %d [0x%02x] GPU\n", lines,
                            rank, rank % groups, rank / per_node, rank % per_node, rank % per_node);
    return lines;
}

static const char *whole_log(model_op op, int ranks, int per_node)
{
    return text_printf("%s%s", rank_lines(0, ranks - 1, per_node, 1), table(op, ranks));
}

static void assert_reads(const char *text, import_hints hints, const char *shape)
{
    imported result = import_text(text, hints);
    ck_assert_msg(result.ok, "%s", result.messages);
    ck_assert_str_eq(result.rows, text_printf("%s 240000000 1200\n", shape));
}

START_TEST(columns_give_the_operation)
{
    const char *name = model_word(MODEL_WORDS_OP, _i);
    import_hints hints = {.op = _i == MODEL_GATHER || _i == MODEL_SCATTER ? name : NULL};
    assert_reads(whole_log((model_op)_i, 2, 2), hints, text_printf("%s 2/1", name));
    assert_reads(whole_log((model_op)_i, 12, 4), hints, text_printf("%s 12/3", name));
}
END_TEST

START_TEST(ambiguous_columns_need_a_name)
{
    const char *text = replaced(whole_log(MODEL_ALLTOALL, 4, 4), " 0 1200.0", " N/A 1200.0");
    assert_refused(text, NO_HINTS, "log:5: the table could be all_gather or alltoall; pass --op");
    assert_refused(text, (import_hints){.op = "reduce"}, "the operation given does not fit");
    assert_reads(text, (import_hints){.op = "AllGather"}, "all_gather 4/1");
    assert_reads(text_printf("# Collective test starting: alltoall_perf\n%s", text), NO_HINTS,
                 "alltoall 4/1");
    const char *typed = text_printf("$ ./build/alltoall_perf -c 0\n%s", text);
    assert_reads(typed, NO_HINTS, "alltoall 4/1");
    ASSERT_HAS(import_text(typed, NO_HINTS).messages, "assumed that this table is alltoall");
    assert_refused(text_printf("%s%s", typed, text), NO_HINTS, "pass --op");
    assert_refused(whole_log(MODEL_SCATTER, 4, 4), NO_HINTS, "could be gather or scatter");
}
END_TEST

START_TEST(bandwidths_give_the_ranks_but_not_the_nodes)
{
    const char *text = table(MODEL_ALL_REDUCE, 24);
    assert_refused(text, NO_HINTS, "how many nodes held the 24 ranks; pass --nodes");
    assert_reads(text, (import_hints){.nodes = "3"}, "all_reduce 24/3");
    assert_reads(row(MODEL_ALL_REDUCE, 24), (import_hints){.nodes = "3"}, "all_reduce 24/3");
    assert_refused(text, (import_hints){.nodes = "25"}, "24 ranks cannot communicate over 25");
    assert_reads(text_printf("# nThread 3 nGpus 8 minBytes 8\n%s", text), NO_HINTS,
                 "all_reduce 24/1");
}
END_TEST

START_TEST(rounding_leaves_large_counts_open)
{
    const char *text = table(MODEL_ALL_REDUCE, 2000);
    assert_refused(text, (import_hints){.nodes = "250"}, "fit 1861 to 2162 ranks; pass --ranks");
    assert_refused(text, (import_hints){.ranks = "1000", .nodes = "250"}, "does not fit");
    assert_reads(text, (import_hints){.ranks = "2000", .nodes = "250"}, "all_reduce 2000/250");
}
END_TEST

START_TEST(shortened_rank_lists_are_not_taken_for_whole)
{
    const char *start = rank_lines(0, 3, 8, 1);
    assert_refused(text_printf("%s%s", start, table(MODEL_ALL_REDUCE, 16)), NO_HINTS,
                   "held the 16 ranks; pass --nodes");
    assert_refused(text_printf("%s...\n%s", start, table(MODEL_BROADCAST, 16)), NO_HINTS,
                   "pass --ranks and --nodes");
    const char *ends =
        text_printf("%s...\n%s%s", start, rank_lines(15, 15, 8, 1), table(MODEL_BROADCAST, 16));
    assert_reads(ends, NO_HINTS, "broadcast 16/2");
    ASSERT_HAS(import_text(ends, NO_HINTS).messages, "the rank list has gaps");
}
END_TEST

START_TEST(one_host_name_for_all_nodes_shows_no_nodes)
{
    assert_refused(replaced(whole_log(MODEL_ALL_REDUCE, 8, 4), "on n1", "on n0"), NO_HINTS,
                   "pass --nodes");
}
END_TEST

START_TEST(contradictions_name_the_flag_that_settles_them)
{
    const char *text = text_printf("%s%s", rank_lines(0, 15, 8, 1), table(MODEL_ALL_REDUCE, 8));
    assert_refused(text, NO_HINTS, "fit 8 ranks while the rank list reaches 16; pass --ranks");
    assert_reads(text, (import_hints){.ranks = "16"}, "all_reduce 16/2");
    assert_reads(text, (import_hints){.ranks = "8", .nodes = "1"}, "all_reduce 8/1");
    text = text_printf("# Collective test starting: broadcast_perf\n%s",
                       whole_log(MODEL_ALL_REDUCE, 8, 8));
    assert_refused(text, NO_HINTS, "the bandwidths contradict the operation; pass --op");
    assert_reads(text, (import_hints){.op = "all_reduce"}, "all_reduce 8/1");
}
END_TEST

START_TEST(flags_fill_gaps_and_never_overrule_a_clear_log)
{
    const char *clear = whole_log(MODEL_ALL_REDUCE, 8, 8);
    assert_refused(clear, (import_hints){.ranks = "4"},
                   "--ranks contradicts the log, which shows 8");
    assert_refused(clear, (import_hints){.op = "reduce"}, "which shows all_reduce");
    imported both = import_text(text_printf("%s%s", clear, table(MODEL_ALL_GATHER, 16)),
                                (import_hints){.nodes = "2"});
    ck_assert_str_eq(both.rows, "all_reduce 8/1 240000000 1200\nall_gather 16/2 240000000 1200\n");
    ASSERT_HAS(both.messages, "the flag applies only to tables that do not say");
}
END_TEST

START_TEST(split_runs_give_one_group_and_its_siblings)
{
    const char *text = text_printf("%s%s", rank_lines(0, 15, 4, 4), table(MODEL_ALL_REDUCE, 4));
    assert_reads(text, NO_HINTS, "all_reduce 4/4");
    model_query query = import_text(text, NO_HINTS).last.query;
    ck_assert(query.siblings == 4 && query.stride == 4);
}
END_TEST

START_TEST(settings_reach_the_rows)
{
    const char *text = replaced(fixture("logs/nccl_tests_interrupted.txt"), "graph: 0", "graph: 5");
    model_query query = import_text(text, NO_HINTS).last.query;
    ck_assert(query.algorithm == MODEL_ALGORITHM_RING && query.launch == MODEL_LAUNCH_GRAPH &&
              query.datatype == MODEL_DATATYPE_FP32);
    query = import_text(replaced(text, "to Ring", "to Ring,Tree"), NO_HINTS).last.query;
    ck_assert(query.algorithm == MODEL_ALGORITHM_AUTO);
    query = import_text(replaced(text, "to Ring", "to ring;allreduce:tree"), NO_HINTS).last.query;
    ck_assert(query.algorithm == MODEL_ALGORITHM_TREE);
    query = import_text(replaced(text, "to Ring", "to CollNet"), NO_HINTS).last.query;
    ck_assert(query.algorithm == MODEL_ALGORITHM_SHARP);
}
END_TEST

START_TEST(a_dead_run_lends_nothing_to_the_next)
{
    const char *settings = "# nThread 1 nGpus 1 minBytes 8\n";
    const char *text = text_printf("# Collective test starting: reduce_perf\n%s%s%s%s", settings,
                                   rank_lines(0, 7, 4, 1), settings, table(MODEL_ALL_REDUCE, 8));
    assert_reads(text, (import_hints){.nodes = "1"}, "all_reduce 8/1");
}
END_TEST

START_TEST(untrustworthy_rows_are_left_out)
{
    static const char *const edits[][3] = {
        {" 0 1200.0", " 1.2e+07 1200.0", "log:6: left out 1 row: failed validation"},
        {" 0\n", " 3\n", "failed validation"},
        {"0 OK", "2 FAILED", "failed validation"},
        {"-1 1200.0", "-1 120.00", "the printed figures contradict each other"},
        {" time ", " cputime ", "it shows the CPU's time"},
        {"# Rank 0", "# Collective test starting: hypercube_perf\n# Rank 0", "no operation"},
        {" 300.00 ", " 0.00 ", "a single rank does not communicate"},
    };
    const char *text = whole_log(MODEL_ALL_REDUCE, 4, 4);
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_refused(replaced(text, edits[i][0], edits[i][1]), NO_HINTS, edits[i][2]);
}
END_TEST

START_TEST(extra_and_missing_columns_are_followed)
{
    const char *list = rank_lines(0, 3, 4, 1);
    assert_reads(text_printf("%s# size count type redop root time algbw busbw #wrong algo proto\n"
                             "240000000 120000000 half sum -1 1.2e+03 200.00 300.00 0 RING LL\n",
                             list),
                 NO_HINTS, "all_reduce 4/1");
    assert_reads(text_printf("%s# size count type redop time algbw busbw error time algbw busbw "
                             "error\n240000000 15000000 float 1200.0 200.00 150.00 0e+00 1200.0 "
                             "200.00 150.00 1e+00\n",
                             list),
                 NO_HINTS, "alltoall 4/1");
}
END_TEST

START_TEST(a_table_longer_than_the_buffer_keeps_every_row)
{
    enum {
        DOUBLINGS = 17
    };
    const char *rows = row(MODEL_ALL_REDUCE, 4);
    for (int i = 0; i < DOUBLINGS; i++)
        rows = text_printf("%s%s", rows, rows);
    imported result = import_text(text_printf("%s%s", header, rows), (import_hints){.nodes = "1"});
    ck_assert_uint_eq(strlen(result.rows), strlen("all_reduce 4/1 240000000 1200\n") << DOUBLINGS);
    ASSERT_HAS(result.messages, "log:1: this table has no footer");
}
END_TEST

Suite *make_suite(void)
{
    Suite *suite = suite_create("nccl-tests");
    TCase *tests = scratch_case(suite, "all");
    tcase_add_loop_test(tests, columns_give_the_operation, 0, COUNT_OF(ops));
    tcase_add_test(tests, ambiguous_columns_need_a_name);
    tcase_add_test(tests, bandwidths_give_the_ranks_but_not_the_nodes);
    tcase_add_test(tests, rounding_leaves_large_counts_open);
    tcase_add_test(tests, shortened_rank_lists_are_not_taken_for_whole);
    tcase_add_test(tests, one_host_name_for_all_nodes_shows_no_nodes);
    tcase_add_test(tests, contradictions_name_the_flag_that_settles_them);
    tcase_add_test(tests, flags_fill_gaps_and_never_overrule_a_clear_log);
    tcase_add_test(tests, split_runs_give_one_group_and_its_siblings);
    tcase_add_test(tests, settings_reach_the_rows);
    tcase_add_test(tests, a_dead_run_lends_nothing_to_the_next);
    tcase_add_test(tests, untrustworthy_rows_are_left_out);
    tcase_add_test(tests, extra_and_missing_columns_are_followed);
    tcase_add_test(tests, a_table_longer_than_the_buffer_keeps_every_row);
    return suite;
}
