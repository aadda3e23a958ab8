/* Parses the text output of nccl-tests and rccl-tests: classifies each line and passes it on. */
#include "measure/import/nccl_table.h"
#include "measure/text/line_prefix.h"

typedef struct nccl_state {
    nccl_table table;
    line_prefix prefix;
    nccl_row partial_row;   /* the start of a row that debug output has interrupted */
    long partial_row_line;  /* 0 if there is none */
    unsigned ops_mentioned; /* a bit for each model_op named since the last header */
    bool after_rank;        /* the previous line was one of the rank list */
    bool has_settings;      /* the "nThread" line of this table was seen */
} nccl_state;

static void drop_partial_row(nccl_state *nccl, timing_log *log)
{
    if (nccl->partial_row_line > 0 && nccl->partial_row.bytes > 0)
        log_leave_out_row(log, nccl->partial_row_line, reason_cut_off);
    nccl->partial_row_line = 0;
}

static void close_table(nccl_state *nccl, nccl_footer footer, timing_log *log)
{
    drop_partial_row(nccl, log);
    nccl_table_close(&nccl->table, footer, log);
    nccl->has_settings = false;
}

/* Closes a table that has no footer, once the next run's output starts. */
static void end_earlier_table(nccl_state *nccl, timing_log *log)
{
    if (nccl->table.header_line > 0)
        close_table(nccl, NCCL_FOOTER_MISSING, log);
}

static bool read_row(nccl_state *nccl, const text_line *line, timing_log *log)
{
    const nccl_layout *layout = &nccl->table.layout;
    nccl_row row;
    if (nccl_start_row(line->text, layout, &row)) {
        drop_partial_row(nccl, log);
        nccl->partial_row = row;
        nccl->partial_row_line = line->number;
    } else if (nccl->partial_row_line == 0 ||
               !nccl_continue_row(line_prefix_skip(&nccl->prefix, line->text), layout,
                                  &nccl->partial_row)) {
        return false;
    }
    if (nccl->partial_row.columns_read == layout->column_count) {
        nccl_table_add_row(&nccl->table, &nccl->partial_row, nccl->partial_row_line, log);
        nccl->partial_row_line = 0;
    }
    return true;
}

static void open_table(nccl_state *nccl, const nccl_layout *layout, long line, timing_log *log)
{
    if (nccl->table.has_rows)
        end_earlier_table(nccl, log);
    nccl->table.header_line = line;
    nccl->table.layout = *layout;
    nccl->table.evidence.ops_mentioned |= nccl->ops_mentioned;
    nccl->ops_mentioned = 0;
    if (layout->has_cpu_time)
        nccl->table.unusable_reason = "with -C 1 it shows the CPU's time, and not the collective's";
    log->tables++;
}

static bool read_header(nccl_state *nccl, const text_line *line, timing_log *log)
{
    nccl_layout layout;
    const char *tool_text = nccl_read_header(line->text, &layout);
    if (tool_text == NULL)
        return false;
    line_prefix_learn(&nccl->prefix, line->text, tool_text);
    open_table(nccl, &layout, line->number, log);
    return true;
}

static bool read_row_without_header(nccl_state *nccl, const text_line *line, timing_log *log)
{
    nccl_layout layout;
    if (nccl->table.header_line > 0 || !nccl_layout_from_row(line->text, &layout))
        return false;
    open_table(nccl, &layout, line->number, log);
    return read_row(nccl, line, log);
}

static bool read_footer(nccl_state *nccl, const text_line *line, timing_log *log)
{
    const char *footer = text_after(line->text, "Out of bounds values");
    if (nccl->table.has_rows && contains(line->text, "Avg bus bandwidth"))
        close_table(nccl, NCCL_FOOTER_TRIMMED, log);
    if (footer == NULL)
        return false;
    if (contains(footer, "FAILED") || count_after(footer, ":") > 0)
        close_table(nccl, NCCL_FOOTER_FAILED, log);
    else
        close_table(nccl, contains(footer, "OK") ? NCCL_FOOTER_OK : NCCL_FOOTER_MISSING, log);
    return true;
}

/* Reads a setting such as NCCL_ALGO. A list or an unknown word leaves `value` alone. */
static void read_forced(const char *text, const char *setting, model_vocabulary vocabulary,
                        int *value)
{
    const char *forced = text_after(text, setting);
    char name[32];
    if (forced == NULL)
        return;
    word_copy(next_word(&forced), name, sizeof name);
    model_parse_word(vocabulary, name, value, NULL);
}

/* Reads an NCCL_DEBUG=INFO line. Only "nRanks" and "Init COMPLETE" lines give a reliable rank
 * count. With MNNVL, nNodes counts an NVLink domain as one node, so such a line is skipped. */
static bool read_debug_line(nccl_table *table, const char *text)
{
    const char *message = text_after(text, "NCCL INFO ");
    if (message == NULL)
        return false;
    if (starts_with(message, "NCCL_")) {
        read_forced(message, "NCCL_ALGO set by environment to", MODEL_WORDS_ALGORITHM,
                    (int *)&table->query.algorithm);
        read_forced(message, "NCCL_PROTO set by environment to", MODEL_WORDS_PROTOCOL,
                    (int *)&table->query.protocol);
    } else if (contains(message, " nRanks ") && count_after(message, " MNNVL ") <= 0) {
        table->evidence.debug_ranks = count_after(message, " nRanks ");
        table->evidence.debug_nodes = count_after(message, " nNodes ");
    } else if (contains(message, " - Init COMPLETE") && contains(message, " nranks ")) {
        table->evidence.debug_ranks = count_after(message, " nranks ");
    }
    return true;
}

static bool read_rank(nccl_state *nccl, const text_line *line, timing_log *log)
{
    listed_rank rank;
    if (!nccl_read_rank(line->text, &rank) || rank.rank >= MODEL_MAX_RANKS)
        return false;
    end_earlier_table(nccl, log);
    rank_list *listed = &nccl->table.evidence.listed;
    if (rank.rank == 0)
        listed->count = 0;
    if (!rank_list_add(listed, rank))
        input_fail(log->input, line->number, "more than %d ranks are listed",
                   NCCL_MAX_LISTED_RANKS);
    if (contains(line->text, "] AMD"))
        nccl->table.layer = LAYER_RCCL;
    else if (contains(line->text, "] NVIDIA") || contains(line->text, "] Tesla"))
        nccl->table.layer = LAYER_NCCL;
    nccl->after_rank = true;
    return true;
}

/* Starts afresh, so that the lines of a run that died before its table do not apply to the next. */
static void start_run(nccl_state *nccl, timing_log *log)
{
    if (nccl->table.header_line > 0 || nccl->has_settings)
        close_table(nccl, NCCL_FOOTER_MISSING, log);
}

static bool read_settings(nccl_state *nccl, const text_line *line, timing_log *log)
{
    int threads = count_after(line->text, "nThread ");
    int gpus = threads > 0 ? count_after(line->text, " nGpus ") : -1;
    if (gpus <= 0)
        return false;
    start_run(nccl, log);
    nccl->has_settings = true;
    if (gpus <= MODEL_MAX_RANKS / threads)
        nccl->table.evidence.ranks_per_process = threads * gpus;
    if (count_after(line->text, " graph:") > 0)
        nccl->table.query.launch = MODEL_LAUNCH_GRAPH;
    return true;
}

static bool read_test_name(nccl_state *nccl, const text_line *line, timing_log *log)
{
    const char *name = text_after(line->text, "Collective test ");
    if (name == NULL)
        return false;
    if (!starts_with(name, "starting"))
        return true;
    start_run(nccl, log);
    unsigned ops = ops_named_in(name, "_perf") & nccl_ops_with(0);
    nccl->table.evidence.ops_announced = ops;
    bool is_other_test = ops == 0 && contains(name, "_perf");
    nccl->table.unusable_reason = is_other_test ? "its test times no operation of the model" : NULL;
    return true;
}

static void read_other_text(nccl_state *nccl, const char *text, bool after_rank)
{
    nccl_table *table = &nccl->table;
    if (after_rank && (contains(text, "...") || contains(text, "\xE2\x80\xA6") ||
                       contains(text, "snip") || contains(text, "truncated")))
        table->evidence.listed.ends_in_ellipsis = true;
    nccl->ops_mentioned |= ops_named_in(text, "_perf");
    if (table->header_line == 0 && contains(text, " -"))
        nccl_evidence_add_command(&table->evidence, text);
    if (contains(text, "rccl-tests") || contains(text, "RCCL version"))
        table->layer = LAYER_RCCL;
    else if (contains(text, "+cuda"))
        table->layer = LAYER_NCCL;
}

static bool read_line(void *state, const text_line *line, void *log)
{
    nccl_state *nccl = state;
    bool after_rank = nccl->after_rank;
    nccl->after_rank = false;
    if ((nccl->table.header_line > 0 && read_row(nccl, line, log)) ||
        read_debug_line(&nccl->table, line->text) || read_rank(nccl, line, log) ||
        read_header(nccl, line, log) || read_footer(nccl, line, log) ||
        read_settings(nccl, line, log) || read_test_name(nccl, line, log) ||
        read_row_without_header(nccl, line, log))
        return true;
    read_other_text(nccl, line->text, after_rank);
    return false;
}

static void finish(void *state, void *log)
{
    close_table(state, NCCL_FOOTER_MISSING, log);
}

const text_format nccl_tests_format = {"nccl-tests", sizeof(nccl_state), read_line, finish};
