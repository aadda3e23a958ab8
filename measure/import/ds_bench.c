/* Parses DeepSpeed's ds_bench. Its Size column is rounded, so the size is read from Description. */
#include "measure/import/timing_log.h"

typedef struct ds_state {
    int op;
    int ranks;                 /* 0 if the table has lost its title */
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
    return (unit.length == 0 || word_in(unit, "ms us")) &&
           word_to_number(next_word(&text), &call->algorithm_gb_per_s) &&
           word_to_number(next_word(&text), &call->bus_gb_per_s);
}

static void add_call(const ds_state *ds, timed_call *call, timing_log *log)
{
    int op = ds->ranks > 0 ? ds->op : log->flags[FACT_OP].value;
    int ranks = ds->ranks > 0 ? ds->ranks : log->flags[FACT_RANKS].value;
    int nodes = log->flags[FACT_NODES].value;
    if (op == NOT_SHOWN || ranks == NOT_SHOWN) {
        log_complete_facts(log, NOT_SHOWN, 0, 0, "this ds_bench table has lost its title",
                           &(model_query){0});
        return;
    }
    /* Throughput counts an all-reduce's size twice, and an all-gather's size is one rank's part. */
    double throughput_unit = ds->rate_unit_gb_per_s / (op == MODEL_ALL_REDUCE ? 2 : 1);
    call->algorithm_gb_per_s = number_scaled(call->algorithm_gb_per_s, throughput_unit);
    call->bus_gb_per_s = number_scaled(call->bus_gb_per_s, ds->rate_unit_gb_per_s);
    call->bytes *= op == MODEL_ALL_GATHER ? ranks : 1;
    /* pt2pt runs from rank 0 to rank 1, which share a node unless each node has one rank. */
    if (op == MODEL_P2P && ds->job_ranks > 0 && nodes != NOT_SHOWN)
        call->nodes = ds->job_ranks > nodes ? 1 : 2;
    log_add_call(log, call, "ds_bench does not print where it ran");
}

static bool read_row(ds_state *ds, const char *text, timing_log *log)
{
    timed_call call = {.op = ds->ranks > 0 ? ds->op : NOT_SHOWN, .ranks = ds->ranks};
    const char *figures = find_size(text, &call.bytes);
    if (figures == NULL)
        return false;
    ds->has_rows = true;
    if (read_figures(figures, &call))
        add_call(ds, &call, log);
    else
        log_leave_out_row(log, reason_cut_off);
    return true;
}

/* `title` goes on as "all_reduce on 8 devices". */
static bool read_title(ds_state *ds, const char *title)
{
    int ranks = title != NULL && contains(title, " devices") ? count_after(title, " on ") : 0;
    if (ranks < 1)
        return false;
    char name[32];
    word_copy(next_word(&title), name, sizeof name);
    if (strcmp(name, "pt2pt") == 0)
        *ds = (ds_state){MODEL_P2P, ranks, .job_ranks = ds->job_ranks};
    else
        *ds = (ds_state){op_named(name), ranks, .job_ranks = ranks};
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
        ((timing_log *)log)->has_tables = true;
        return true;
    }
    return read_title(ds, text_after(line->text, "Performance of ")) ||
           (ds->rate_unit_gb_per_s > 0 && read_row(ds, line->text, log));
}

const text_format ds_bench_format = {"ds_bench", sizeof(ds_state), read_line, NULL};
