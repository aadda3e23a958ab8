/* Parses DeepSpeed's ds_bench. Its Size column is rounded, so the size is read from Description. */
#include "measure/import/timed_call.h"

#include <string.h>

typedef struct ds_state {
    char op[32];               /* "" if the table has lost its title */
    int ranks;                 /* likewise 0 */
    int job_ranks;             /* of the last collective; pt2pt's title always says 2 */
    bool has_rows;             /* since the title */
    double rate_unit_gb_per_s; /* 0 outside a table */
} ds_state;

/* Finds the description, "ELEMENTSxBYTES". Returns the text after it, or NULL. */
static const char *find_size(const char *text, double *bytes)
{
    for (word field = next_word(&text); field.length > 0; field = next_word(&text)) {
        const char *times = memchr(field.start, 'x', field.length);
        int64_t elements = 0;
        int64_t element_bytes = 0;
        if (times != NULL && *field.start != '0' &&
            word_to_count((word){field.start, (size_t)(times - field.start)}, &elements) &&
            word_to_count((word){times + 1, (size_t)(text - times - 1)}, &element_bytes)) {
            *bytes = (double)elements * (double)element_bytes;
            return text;
        }
    }
    return NULL;
}

/* With --raw a duration has no unit, and is in microseconds. */
static bool read_figures(const char *text, timed_call *call)
{
    word unit;
    if (!take_quantity(&text, &call->time_us, &unit))
        return false;
    if (word_is(unit, "ms"))
        call->time_us = number_scaled(call->time_us, 1e3);
    return (unit.length == 0 || word_is(unit, "ms") || word_is(unit, "us")) &&
           word_to_number(next_word(&text), &call->algorithm_gb_per_s) &&
           word_to_number(next_word(&text), &call->bus_gb_per_s);
}

static void add_call(ds_state *ds, timed_call *call, long line, timing_log *log)
{
    int op_flag = log->flags[FACT_OP].value;
    timed_call named = {.op = ds->op[0] == '\0' && op_flag != NOT_SHOWN
                                  ? model_word(MODEL_WORDS_OP, op_flag)
                                  : ds->op};
    double ranks = ds->ranks > 0 ? ds->ranks : log->flags[FACT_RANKS].value;
    if (ranks < 1 || named.op[0] == '\0') {
        log_require_flags(log, line, NOT_SHOWN, "this ds_bench table has lost its title",
                          &(model_query){0});
        return;
    }
    /* Throughput counts an all-reduce's size twice, and an all-gather's size is one rank's part. */
    call->algorithm_gb_per_s =
        number_scaled(call->algorithm_gb_per_s,
                      ds->rate_unit_gb_per_s / (call_is_of(&named, MODEL_ALL_REDUCE) ? 2 : 1));
    call->bus_gb_per_s = number_scaled(call->bus_gb_per_s, ds->rate_unit_gb_per_s);
    call->bytes *= call_is_of(&named, MODEL_ALL_GATHER) ? ranks : 1;
    /* pt2pt runs from rank 0 to rank 1, which share a node unless each node has one rank. */
    int nodes = log->flags[FACT_NODES].value;
    if (call_is_of(&named, MODEL_P2P) && ds->job_ranks > 0 && nodes != NOT_SHOWN)
        call->nodes = ds->job_ranks > nodes ? 1 : 2;
    log_add_call(log, line, call, "ds_bench does not print where it ran");
}

static bool read_row(ds_state *ds, const text_line *line, timing_log *log)
{
    timed_call call = {ds->op, ds->ranks, .bytes = 0};
    const char *figures = find_size(line->text, &call.bytes);
    if (figures == NULL)
        return false;
    ds->has_rows = true;
    if (read_figures(figures, &call))
        add_call(ds, &call, line->number, log);
    else
        log_leave_out_row(log, line->number, reason_cut_off);
    return true;
}

/* `title` goes on as "all_reduce on 8 devices". */
static bool read_title(ds_state *ds, const char *title)
{
    if (title == NULL || !contains(title, " devices") || count_after(title, " on ") < 1)
        return false;
    *ds = (ds_state){.ranks = count_after(title, " on "), .job_ranks = ds->job_ranks};
    word op = next_word(&title);
    word_copy(word_is(op, "pt2pt") ? (word){"p2p", 3} : op, ds->op, sizeof ds->op);
    if (!word_is(op, "pt2pt"))
        ds->job_ranks = ds->ranks;
    return true;
}

static bool read_line(void *state, const text_line *line, void *log)
{
    ds_state *ds = state;
    const char *unit = text_after(line->text, "BusBW (");
    if (unit != NULL && contains(line->text, "Description") &&
        (starts_with(unit, "Gbps") || starts_with(unit, "GBps"))) {
        if (ds->has_rows)
            *ds = (ds_state){0};
        ds->rate_unit_gb_per_s = starts_with(unit, "Gbps") ? 1.0 / 8 : 1;
        ((timing_log *)log)->tables++;
        return true;
    }
    return read_title(ds, text_after(line->text, "Performance of ")) ||
           (ds->rate_unit_gb_per_s > 0 && read_row(ds, line, log));
}

const text_format ds_bench_format = {"ds_bench", sizeof(ds_state), read_line, NULL};
