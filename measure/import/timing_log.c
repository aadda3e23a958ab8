#include "measure/import/timing_log.h"

#include <ctype.h>
#include <string.h>

#define MIN_TIME_S 1e-12
#define MAX_TIME_S 1e9

const char *const fact_flag_names[FACT_COUNT] = {"--op", "--ranks", "--nodes"};

const char reason_failed_validation[] = "failed validation";
const char reason_cut_off[] = "cut off or garbled";
const char reason_inconsistent[] = "the printed figures contradict each other";
const char reason_cpu_time[] = "it shows the CPU's time, and not the collective's";

void log_add_row(timing_log *log, long line, measurement row)
{
    if (log->input->failed || row.query.bytes == 0)
        return;
    if (row.query.bytes > MODEL_MAX_BYTES ||
        !(row.time_s >= MIN_TIME_S && row.time_s <= MAX_TIME_S)) {
        log_leave_out_row(log, line, "the size or the time is out of range");
        return;
    }
    row.run = log->run;
    row.file = log->input->name;
    row.line = line;
    model_error error;
    if (log->visit(&row, log->context, &error))
        log->rows++;
    else
        input_fail(log->input, line, "%s", error.message);
}

void log_report_left_out(timing_log *log)
{
    if (log->left_out.rows > 0)
        input_warn(log->input, log->left_out.first_line, "left out %ld row%s: %s",
                   log->left_out.rows, log->left_out.rows > 1 ? "s from here on" : "",
                   log->left_out.reason);
    log->left_out.rows = 0;
}

void log_leave_out_row(timing_log *log, long line, const char *reason)
{
    if (reason != log->left_out.reason)
        log_report_left_out(log);
    if (log->left_out.rows++ == 0)
        log->left_out.first_line = line;
    log->left_out.reason = reason;
    log->has_rejected_any |= reason != reason_cut_off;
}

void log_leave_out_table(timing_log *log, long line, const char *reason)
{
    input_warn(log->input, line, "left out this table: %s", reason);
    log->has_rejected_any = true;
}

static void record_conflict(timing_log *log, long line, table_fact fact, int shown)
{
    model_error *conflict = &log->flags[fact].conflict;
    error_set(conflict, "%s:%ld: %s contradicts the log, which shows ", log->input->name, line,
              fact_flag_names[fact]);
    if (fact == FACT_OP)
        error_append(conflict, "%s", model_word(MODEL_WORDS_OP, shown));
    else
        error_append(conflict, "%d", shown);
}

int log_shown_or_flag(timing_log *log, long line, table_fact fact, int shown)
{
    fact_flag *flag = &log->flags[fact];
    if (fact == FACT_NODES)
        log->took_nodes_from_flag = shown == NOT_SHOWN;
    if (shown == NOT_SHOWN) {
        flag->needed = true;
        return flag->value;
    }
    if (flag->value != NOT_SHOWN && flag->value != shown && flag->conflict.message[0] == '\0')
        record_conflict(log, line, fact, shown);
    return shown;
}

static void warn_if_nodes_flag_is_reused(timing_log *log, long line, int ranks)
{
    fact_flag *flag = &log->flags[FACT_NODES];
    if (flag->first_ranks > 0 && flag->first_ranks != ranks) {
        input_warn(log->input, line, "--nodes %d is applied to tables of both %d and %d ranks",
                   flag->value, flag->first_ranks, ranks);
        flag->first_ranks = -1;
    }
    if (flag->first_ranks == 0)
        flag->first_ranks = ranks;
}

bool log_require_facts(timing_log *log, long line, const int facts[FACT_COUNT],
                       const char *ambiguity, model_query *query)
{
    model_error missing;
    missing.message[0] = '\0';
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (facts[fact] == NOT_SHOWN)
            error_append(&missing, "%s%s", missing.message[0] != '\0' ? " and " : "",
                         fact_flag_names[fact]);
    if (missing.message[0] != '\0')
        return input_fail(log->input, line, "%s; pass %s", ambiguity, missing.message);
    if (facts[FACT_RANKS] < 2 || facts[FACT_NODES] > facts[FACT_RANKS])
        return input_fail(log->input, line,
                          "%d ranks cannot communicate over %d nodes; check --ranks and --nodes",
                          facts[FACT_RANKS], facts[FACT_NODES]);
    if (log->took_nodes_from_flag)
        warn_if_nodes_flag_is_reused(log, line, facts[FACT_RANKS]);
    query->op = (model_op)facts[FACT_OP];
    query->ranks = facts[FACT_RANKS];
    query->nodes = facts[FACT_NODES];
    return true;
}

bool log_require_flags(timing_log *log, long line, int shown_op, const char *ambiguity,
                       model_query *query)
{
    int facts[FACT_COUNT];
    for (table_fact fact = FACT_OP; fact < FACT_COUNT; fact++)
        facts[fact] = log_shown_or_flag(log, line, fact, fact == FACT_OP ? shown_op : NOT_SHOWN);
    return log_require_facts(log, line, facts, ambiguity, query);
}

unsigned ops_named_in(const char *text, const char *suffix)
{
    unsigned ops = 0;
    for (const char *end = strstr(text, suffix); end != NULL; end = strstr(end + 1, suffix)) {
        char name[sizeof "reduce_scatter_"];
        const char *start = end;
        while (start > text && end - start < (long)sizeof name - 1 &&
               (isalpha((unsigned char)start[-1]) || start[-1] == '_'))
            start--;
        word_copy((word){start, (size_t)(end - start)}, name, sizeof name);
        int op = 0;
        if (model_parse_word(MODEL_WORDS_OP, name, &op, NULL) == MODEL_OK)
            ops |= 1U << op;
    }
    return ops;
}

int sole_op(unsigned ops)
{
    return __builtin_popcount(ops) == 1 ? __builtin_ctz(ops) : NOT_SHOWN;
}

int log_op_from_mention(timing_log *log, long line, unsigned possible, unsigned mentioned)
{
    int op = sole_op(possible & mentioned);
    if (op == NOT_SHOWN || log->flags[FACT_OP].value != NOT_SHOWN)
        return NOT_SHOWN;
    input_warn(log->input, line,
               "took this table for %s, which the text above it names (--op overrides)",
               model_word(MODEL_WORDS_OP, op));
    return op;
}
