#include "measure/import/timing_log.h"

#include <ctype.h>
#include <math.h>

#define MIN_TIME_S           1e-12
#define MAX_TIME_S           1e9
#define BUS_FACTOR_TOLERANCE 1e-4

const char reason_failed_validation[] = "failed validation";
const char reason_cut_off[] = "cut off or garbled";
const char reason_inconsistent[] = "the printed figures contradict each other";
const char reason_cpu_time[] = "it shows the CPU's time, and not the collective's";
const char reason_unknown_op[] = "it times no operation that Flitwise predicts";
const char reason_one_rank[] = "a single rank does not communicate";
const char reason_wrapped[] = "its lines are wrapped; save the output to a file";

void log_add_row(timing_log *log, const measurement *shared, int64_t bytes, double time_s)
{
    if (log->input->failed || bytes == 0)
        return;
    measurement row = *shared;
    row.run = log->run;
    row.system = "";
    row.query.size = sizeof row.query;
    row.query.bytes = bytes;
    row.time_s = time_s;
    row.file = log->input->name;
    row.line = log->input->line;
    model_error error;
    if (bytes > MODEL_MAX_BYTES || !(time_s >= MIN_TIME_S && time_s <= MAX_TIME_S))
        log_leave_out_row(log, "the size or the time is out of range");
    else if (log->visit(&row, log->context, &error))
        log->rows++;
    else
        LOG_FAIL(log, "%s", error.message);
}

void log_report_left_out(timing_log *log)
{
    if (log->left_out.rows > 0)
        input_warn(log->input, log->left_out.first_line, "left out %ld row%s: %s",
                   log->left_out.rows, log->left_out.rows > 1 ? "s from here on" : "",
                   log->left_out.reason);
    log->left_out.rows = 0;
}

bool log_leave_out_row(timing_log *log, const char *reason)
{
    if (reason != log->left_out.reason)
        log_report_left_out(log);
    if (log->left_out.rows++ == 0)
        log->left_out.first_line = log->input->line;
    log->left_out.reason = reason;
    log->has_rejected_any |= reason != reason_cut_off;
    return false;
}

bool log_leave_out_table(timing_log *log, const char *reason_format, ...)
{
    model_error reason;
    FORMAT_INTO(reason.message, sizeof reason.message, reason_format);
    LOG_WARN(log, "left out this table: %s", reason.message);
    log->has_rejected_any = true;
    return false;
}

bool log_start_csv(timing_log *log, long header_line)
{
    if (log->has_tables && header_line > 0)
        input_warn(log->input, header_line, "left out this CSV table; give it a file of its own");
    rewind(log->input->stream);
    return !log->has_tables && !log->input->failed;
}

int log_shown_or_flag(timing_log *log, table_fact fact, int shown)
{
    fact_flag *flag = &log->flags[fact];
    flag->needed_last = shown == NOT_SHOWN;
    flag->needed |= flag->needed_last;
    if (shown == NOT_SHOWN)
        return flag->value;
    if (flag->value != NOT_SHOWN && flag->value != shown && flag->conflict.message[0] == '\0') {
        char count[16];
        snprintf(count, sizeof count, "%d", shown);
        error_set(&flag->conflict, "%s:%ld: %s contradicts the log, which shows %s",
                  log->input->name, log->input->line, flag->name,
                  fact == FACT_OP ? model_word(MODEL_WORDS_OP, shown) : count);
    }
    return shown;
}

static void warn_if_nodes_flag_is_reused(timing_log *log, int ranks)
{
    fact_flag *flag = &log->flags[FACT_NODES];
    if (flag->first_ranks == 0) {
        flag->first_ranks = ranks;
    } else if (flag->first_ranks > 0 && flag->first_ranks != ranks) {
        LOG_WARN(log,
                 "--nodes %d is applied to tables of both %d and %d ranks; import them separately "
                 "if their nodes differ",
                 flag->value, flag->first_ranks, ranks);
        flag->first_ranks = -1;
    }
}

bool log_require_facts(timing_log *log, const int facts[FACT_COUNT], const char *ambiguity,
                       model_query *query)
{
    model_error missing;
    missing.message[0] = '\0';
    for (int fact = 0; fact < FACT_COUNT; fact++)
        if (facts[fact] == NOT_SHOWN)
            error_append(&missing, "%s%s", *missing.message ? " and " : "", log->flags[fact].name);
    if (missing.message[0] != '\0')
        return LOG_FAIL(log, "%s; pass %s", ambiguity, missing.message);
    query->op = (model_op)facts[FACT_OP];
    query->ranks = facts[FACT_RANKS];
    query->nodes = facts[FACT_NODES];
    if (query->ranks < 2 || query->nodes > query->ranks)
        return LOG_FAIL(log, "%d ranks cannot communicate over %d nodes; check --ranks and --nodes",
                        query->ranks, query->nodes);
    if (log->flags[FACT_NODES].needed_last)
        warn_if_nodes_flag_is_reused(log, query->ranks);
    return true;
}

bool log_complete_facts(timing_log *log, int op, int ranks, int nodes, const char *ambiguity,
                        model_query *query)
{
    const int facts[] = {log_shown_or_flag(log, FACT_OP, op),
                         log_shown_or_flag(log, FACT_RANKS, ranks > 0 ? ranks : NOT_SHOWN),
                         log_shown_or_flag(log, FACT_NODES, nodes > 0 ? nodes : NOT_SHOWN)};
    return log_require_facts(log, facts, ambiguity, query);
}

/* ---- Operations ----------------------------------------------------------------------------- */

int op_named(const char *name)
{
    int op = name[0] != '\0' ? UNKNOWN_OP : NOT_SHOWN;
    model_parse_word(MODEL_WORDS_OP, name, &op, NULL);
    return op;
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
        int op = op_named(name);
        ops |= op >= 0 ? 1U << op : 0;
    }
    return ops & BENCHMARKED_OPS;
}

int sole_op(unsigned ops)
{
    return __builtin_popcount(ops) == 1 ? __builtin_ctz(ops) : NOT_SHOWN;
}

int log_op_from_mention(timing_log *log, unsigned mentioned)
{
    int op = log->flags[FACT_OP].value == NOT_SHOWN ? sole_op(mentioned) : NOT_SHOWN;
    if (op != NOT_SHOWN)
        LOG_WARN(log,
                 "assumed that this table is %s, which the text above it names; if not, pass --op",
                 model_word(MODEL_WORDS_OP, op));
    return op;
}

/* ---- Timings that come with bandwidths ------------------------------------------------------ */

static bool is_count(double value, double max)
{
    return value >= 0 && value <= max && value == floor(value);
}

bool call_size_fits(const timed_call *call)
{
    return call->time_us.value > call->time_us.rounding &&
           numbers_agree(number_quotient(call->bytes / 1e3, call->time_us),
                         call->algorithm_gb_per_s, SIZE_TOLERANCE);
}

bool call_ranks_fit(const timed_call *call, int op, double ranks)
{
    if (op < 0 || ranks < 2 || !is_count(ranks, MODEL_MAX_RANKS))
        return false;
    double factor = model_bus_factor((model_op)op, (int)ranks);
    return numbers_agree(number_scaled(call->algorithm_gb_per_s, factor), call->bus_gb_per_s,
                         BUS_FACTOR_TOLERANCE);
}

static bool call_is_usable(timing_log *log, const timed_call *call)
{
    if (call->bytes == 0 && call->algorithm_gb_per_s.value == 0 && call->time_us.value > 0)
        return false;
    if (call->op == UNKNOWN_OP)
        return log_leave_out_row(log, reason_unknown_op);
    if (call->ranks == 1)
        return log_leave_out_row(log, reason_one_rank);
    if (!is_count(call->ranks, MODEL_MAX_RANKS) || !is_count(call->nodes, MODEL_MAX_RANKS) ||
        !is_count(call->bytes, (double)MODEL_MAX_BYTES))
        return log_leave_out_row(log, "the size, the ranks or the nodes are out of range");
    if ((call->ranks > 0 && call->nodes > call->ranks) || !call_size_fits(call))
        return log_leave_out_row(log, reason_inconsistent);
    return true;
}

void log_add_call(timing_log *log, const timed_call *call, const char *ambiguity)
{
    measurement row = {.query.datatype = call->datatype, .layer = call->layer};
    if (!call_is_usable(log, call) || !log_complete_facts(log, call->op, (int)call->ranks,
                                                          (int)call->nodes, ambiguity, &row.query))
        return;
    if (call_ranks_fit(call, (int)row.query.op, row.query.ranks))
        log_add_row(log, &row, (int64_t)call->bytes, call->time_us.value * 1e-6);
    else
        log_leave_out_row(log, "busbw / algbw contradicts the operation or the ranks");
}
