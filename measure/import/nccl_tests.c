/* Parses the text output of nccl-tests and rccl-tests. A table's rows are held back until it ends,
 * when its operation and ranks can be inferred, and its footer says whether they were valid. */
#include "measure/import/nccl_evidence.h"
#include "measure/support/allocate.h"
#include "measure/support/nccl_settings.h"

#include <stdlib.h>
#include <strings.h>

#define MAX_HELD_ROWS    (1 << 16) /* then the inference is made early, to keep memory bounded */
#define MAX_LISTED_RANKS (1 << 18)

/* The part of an nccl_row that is kept until its table ends; it takes under half the memory. */
typedef struct held_row {
    int64_t bytes;
    double time; /* in the layout's unit */
    double check;
    double in_place_check;
    const nccl_type *type;
    long line;
} held_row;

/* What the "Out of bounds values" line below the table says, if there is one. */
typedef enum nccl_footer {
    FOOTER_MISSING,
    FOOTER_TRIMMED, /* only the average bandwidth is left, which shows that the run ended */
    FOOTER_OK,
    FOOTER_FAILED
} nccl_footer;

/* One table, and the lines that lead up to it. */
typedef struct nccl_table {
    nccl_evidence evidence;
    measurement shared;          /* all that its rows have in common */
    const char *unusable_reason; /* NULL if it can be used */
    bool has_settings;           /* its "nThread" line was seen */
    long header_line;            /* 0 until a header has been read */
    bool is_wrapped;             /* so its last #wrong or error column may go unread */
    nccl_row partial_row;        /* interrupted by debug output; its line is 0 if there is none */
    char algorithms[256];        /* the value of NCCL_ALGO */
    char protocols[256];         /* the value of NCCL_PROTO */
    bool has_rows;
    held_row *held;
    size_t held_count;
    bool is_inferred; /* the inference has run */
    bool is_known;    /* and it succeeded */
    bool has_failed_rows;
} nccl_table;

typedef struct nccl_state {
    nccl_table table;
    line_prefix prefix;
    unsigned ops_mentioned; /* since the last header */
    bool after_rank;        /* the previous line was one of the rank list */
} nccl_state;

static bool row_failed(const nccl_table *table, const held_row *row, nccl_footer footer)
{
    const nccl_layout *layout = &table->evidence.layout;
    const model_query *query = &table->shared.query;
    if (footer == FOOTER_OK && layout->prints_max_error)
        return false;
    /* Old versions print an in-place error even for operations that cannot run in place. */
    return nccl_check_fails(row->check, row->type, layout, query->ranks) ||
           (nccl_check_fails(row->in_place_check, row->type, layout, query->ranks) &&
            !(NEVER_IN_PLACE_OPS >> query->op & 1));
}

/* The one algorithm or protocol that a setting leaves the operation; else AUTO. */
static int forced_choice(model_vocabulary kind, const char *setting, model_op op)
{
    choice_set allowed = 0;
    if (strcasecmp(setting, "CollNet") == 0) /* as older releases call it */
        setting = "CollNetDirect";
    if (setting[0] != '\0')
        nccl_allowed_choices(kind, setting, 0, op, &allowed, NULL);
    return only_choice(allowed);
}

static void flush_rows(nccl_table *table, nccl_footer footer, timing_log *log)
{
    model_query *query = &table->shared.query;
    log->input->line = table->header_line;
    if (!table->is_inferred)
        table->is_known = nccl_evidence_infer(&table->evidence, query, log);
    table->is_inferred = true;
    query->algorithm = forced_choice(MODEL_WORDS_ALGORITHM, table->algorithms, query->op);
    query->protocol = forced_choice(MODEL_WORDS_PROTOCOL, table->protocols, query->op);
    const held_row *end = table->held + (table->is_known ? table->held_count : 0);
    for (const held_row *row = table->held; row < end; row++)
        table->has_failed_rows |= row_failed(table, row, footer);
    /* If the footer reports a failure that no row shows, none can be trusted. */
    bool all_failed = footer == FOOTER_FAILED && !table->has_failed_rows;
    for (const held_row *row = table->held; row < end; row++) {
        log->input->line = row->line;
        query->datatype = row->type->datatype;
        if (all_failed || row_failed(table, row, footer))
            log_leave_out_row(log, reason_failed_validation);
        else
            log_add_row(log, &table->shared, row->bytes,
                        row->time * table->evidence.layout.time_unit_s);
    }
    table->held_count = 0;
}

static void hold_row(nccl_table *table, const nccl_row *row, timing_log *log)
{
    table->has_rows = true;
    if (table->unusable_reason != NULL || row->bytes == 0)
        return;
    if (!nccl_evidence_add_row(&table->evidence, row)) {
        log->input->line = row->line;
        log_leave_out_row(log, reason_inconsistent);
        return;
    }
    if (table->held_count == MAX_HELD_ROWS)
        flush_rows(table, FOOTER_MISSING, log);
    table->held = grow(table->held, table->held_count, sizeof *table->held);
    table->held[table->held_count++] = (held_row){row->bytes,          row->time.value, row->check,
                                                  row->in_place_check, row->type,       row->line};
}

static void drop_partial_row(const nccl_table *table, timing_log *log)
{
    if (table->partial_row.line > 0 && table->partial_row.bytes > 0) {
        log->input->line = table->partial_row.line;
        log_leave_out_row(log, reason_cut_off);
    }
}

static void close_table(nccl_table *table, nccl_footer footer, timing_log *log)
{
    drop_partial_row(table, log);
    /* Wrapped rows may hide a failed validation, which only the footer can rule out. */
    if (table->is_wrapped && footer != FOOTER_OK)
        table->unusable_reason = reason_wrapped;
    if (table->has_rows && table->unusable_reason != NULL) {
        log->input->line = table->header_line;
        log_leave_out_table(log, "%s", table->unusable_reason);
    } else if (table->held_count > 0) {
        flush_rows(table, footer, log);
    }
    log_report_left_out(log);
    if (table->has_rows && footer == FOOTER_MISSING && !table->is_wrapped)
        input_warn(log->input, table->header_line,
                   "this table has no footer, so it may be cut off; kept its complete rows");
    free(table->held);
    free(table->evidence.list.entries);
    *table = (nccl_table){0};
}

static bool read_row(nccl_state *nccl, const text_line *line, timing_log *log)
{
    nccl_table *table = &nccl->table;
    const nccl_layout *layout = &table->evidence.layout;
    nccl_row row;
    if (nccl_start_row(line->text, layout, &row)) {
        drop_partial_row(table, log);
        table->partial_row = row;
        table->partial_row.line = line->number;
    } else if (table->partial_row.line == 0 ||
               !nccl_continue_row(line_prefix_skip(&nccl->prefix, line->text), layout,
                                  &table->partial_row)) {
        return false;
    }
    if (table->partial_row.columns_read == layout->column_count) {
        hold_row(table, &table->partial_row, log);
        table->partial_row.line = 0;
    }
    return true;
}

static void open_table(nccl_state *nccl, const nccl_layout *layout, long line, timing_log *log)
{
    nccl_table *table = &nccl->table;
    if (table->has_rows)
        close_table(table, FOOTER_MISSING, log);
    table->header_line = line;
    table->evidence.layout = *layout;
    table->evidence.ops_mentioned |= nccl->ops_mentioned;
    nccl->ops_mentioned = 0;
    if (layout->has_cpu_time)
        table->unusable_reason = "with -C 1 it shows the CPU's time, and not the collective's";
    log->has_tables = true;
}

static bool read_header(nccl_state *nccl, const text_line *line, timing_log *log)
{
    nccl_layout layout;
    const char *tool_text = nccl_read_header(line->text, &layout);
    if (tool_text == NULL)
        return false;
    line_prefix_learn(&nccl->prefix, line->text, tool_text);
    open_table(nccl, &layout, line->number, log);
    nccl->table.is_wrapped =
        !layout.has_in_place_check && header_is_wrapped(line, tool_text, "busbw #wrong error");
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

static bool read_footer(nccl_table *table, const char *text, timing_log *log)
{
    const char *footer = text_after(text, "Out of bounds values");
    if (table->has_rows && contains(text, "Avg bus bandwidth"))
        close_table(table, FOOTER_TRIMMED, log);
    if (footer != NULL && (contains(footer, "FAILED") || count_after(footer, ":") > 0))
        close_table(table, FOOTER_FAILED, log);
    else if (footer != NULL)
        close_table(table, contains(footer, "OK") ? FOOTER_OK : FOOTER_MISSING, log);
    return footer != NULL;
}

/* Reads an NCCL_DEBUG=INFO line. Only "nRanks" and "Init COMPLETE" lines give a reliable rank
 * count. With MNNVL, nNodes counts an NVLink domain as one node, so such a line is skipped. */
static bool read_debug_line(nccl_table *table, const char *text)
{
    const char *message = text_after(text, "NCCL INFO ");
    if (message == NULL)
        return false;
    const char *value = text_after(message, " set by environment to");
    if (value != NULL && starts_with(message, "NCCL_ALGO ")) {
        word_copy(next_word(&value), table->algorithms, sizeof table->algorithms);
    } else if (value != NULL && starts_with(message, "NCCL_PROTO ")) {
        word_copy(next_word(&value), table->protocols, sizeof table->protocols);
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
    nccl_table *table = &nccl->table;
    rank_list *list = &table->evidence.list;
    listed_rank rank;
    if (!nccl_read_rank(line->text, &rank) || rank.rank >= MODEL_MAX_RANKS)
        return false;
    if (table->header_line > 0)
        close_table(table, FOOTER_MISSING, log);
    if (rank.rank == 0)
        list->count = 0;
    if (list->count == MAX_LISTED_RANKS)
        return input_fail(log->input, line->number, "more than %d ranks are listed",
                          MAX_LISTED_RANKS);
    list->entries = grow(list->entries, list->count, sizeof rank);
    list->entries[list->count++] = rank;
    list->may_continue = false;
    if (contains(line->text, "] AMD"))
        table->shared.layer = LAYER_RCCL;
    else if (contains(line->text, "] NVIDIA") || contains(line->text, "] Tesla"))
        table->shared.layer = LAYER_NCCL;
    nccl->after_rank = true;
    return true;
}

/* Starts afresh, so that the lines of a run that died before its table do not apply to the next. */
static void start_run(nccl_table *table, timing_log *log)
{
    if (table->header_line > 0 || table->has_settings)
        close_table(table, FOOTER_MISSING, log);
}

static bool read_settings(nccl_table *table, const char *text, timing_log *log)
{
    int threads = count_after(text, "nThread ");
    int gpus = threads > 0 ? count_after(text, " nGpus ") : -1;
    if (gpus <= 0)
        return false;
    start_run(table, log);
    table->has_settings = true;
    if (gpus <= MODEL_MAX_RANKS / threads)
        table->evidence.ranks_per_process = threads * gpus;
    if (count_after(text, " graph:") > 0)
        table->shared.query.launch = MODEL_LAUNCH_GRAPH;
    return true;
}

static bool read_test_name(nccl_table *table, const char *text, timing_log *log)
{
    const char *name = text_after(text, "Collective test ");
    if (name != NULL && starts_with(name, "starting")) {
        start_run(table, log);
        table->evidence.ops_announced = ops_named_in(name, "_perf");
        bool is_other_test = table->evidence.ops_announced == 0 && contains(name, "_perf");
        table->unusable_reason = is_other_test ? reason_unknown_op : NULL;
    }
    return name != NULL;
}

static bool read_line(void *state, const text_line *line, void *log)
{
    nccl_state *nccl = state;
    nccl_table *table = &nccl->table;
    const char *text = line->text;
    bool after_rank = nccl->after_rank;
    nccl->after_rank = false;
    if ((table->header_line > 0 && read_row(nccl, line, log)) || read_debug_line(table, text) ||
        read_rank(nccl, line, log) || read_header(nccl, line, log) ||
        read_footer(table, text, log) || read_settings(table, text, log) ||
        read_test_name(table, text, log) || read_row_without_header(nccl, line, log))
        return true;
    /* Any other text may hold a hint, and is left for the other parsers too. */
    if (after_rank && (contains(text, "...") || contains(text, "\u2026") ||
                       contains(text, "snip") || contains(text, "truncated")))
        table->evidence.list.may_continue = true;
    nccl->ops_mentioned |= ops_named_in(text, "_perf");
    if (table->header_line == 0 && contains(text, " -"))
        nccl_evidence_add_command(&table->evidence, text);
    if (contains(text, "rccl-tests") || contains(text, "RCCL version"))
        table->shared.layer = LAYER_RCCL;
    else if (contains(text, "+cuda"))
        table->shared.layer = LAYER_NCCL;
    return false;
}

static void finish(void *state, void *log)
{
    close_table(&((nccl_state *)state)->table, FOOTER_MISSING, log);
}

const text_format nccl_tests_format = {"nccl-tests", sizeof(nccl_state), read_line, finish};
