/* Parses all_reduce_bench.py of the Machine Learning Engineering book. It prints no time, so that
 * is the payload over algbw. */
#include "measure/import/timing_log.h"

#include <math.h>

typedef struct bench_state {
    int ranks;     /* in the title; 0 if there was none */
    bool has_rows; /* since that title */
    bool in_table;
    bool bus_comes_first;
    line_prefix prefix;
    double sole_bytes; /* early versions time one payload, and name it in the title */
    printed_number sole_gb_per_s;
} bench_state;

/* In a table, older versions print KB for KiB. 0 if the word is no such unit. */
static double binary_unit_bytes(word unit)
{
    static const char prefixes[] = "KMGT";
    const char *prefix = unit.length > 0 ? strchr(prefixes, *unit.start) : NULL;
    if (prefix == NULL)
        return word_is(unit, "B") ? 1 : 0;
    word rest = {unit.start + 1, unit.length - 1};
    return word_in(rest, "iB B") ? pow(1024, (double)(prefix - prefixes + 1)) : 0;
}

static bool take_rate(const char **text, printed_number *gb_per_s)
{
    word unit;
    return take_quantity(text, gb_per_s, &unit) && word_is(unit, "GBps");
}

static void add_call(bench_state *bench, double bytes, printed_number algorithm, printed_number bus,
                     timing_log *log)
{
    timed_call call = {MODEL_ALL_REDUCE,    bench->ranks,
                       .bytes = bytes,      .algorithm_gb_per_s = algorithm,
                       .bus_gb_per_s = bus, .datatype = MODEL_DATATYPE_FP32};
    bench->has_rows = true;
    if (algorithm.value > 0) {
        call.time_us.value = bytes / algorithm.value / 1e3;
        log_add_call(log, &call, "all_reduce_bench.py does not print where it ran");
    } else {
        log_leave_out_row(log, "an algbw of 0 gives no time");
    }
}

static bool read_row(bench_state *bench, const text_line *line, timing_log *log)
{
    const char *text = line_prefix_skip(&bench->prefix, line->text);
    printed_number payload;
    printed_number rates[2];
    word unit;
    if (!take_quantity(&text, &payload, &unit) || binary_unit_bytes(unit) == 0)
        return false;
    if (take_rate(&text, &rates[0]) && take_rate(&text, &rates[1]))
        add_call(bench, round(payload.value * binary_unit_bytes(unit)),
                 rates[bench->bus_comes_first], rates[!bench->bus_comes_first], log);
    else
        log_leave_out_row(log, reason_cut_off);
    return true;
}

/* Reads " algbw: 45.6 GBps (364.8 Gbps)", and then the same of busbw. */
static bool read_sole_rate(bench_state *bench, const text_line *line, timing_log *log)
{
    const char *algorithm = text_after(line->text, "algbw:");
    const char *bus = text_after(line->text, "busbw:");
    printed_number bus_gb_per_s;
    if (algorithm != NULL)
        return take_rate(&algorithm, &bench->sole_gb_per_s);
    if (bus == NULL || !take_rate(&bus, &bus_gb_per_s))
        return false;
    add_call(bench, bench->sole_bytes, bench->sole_gb_per_s, bus_gb_per_s, log);
    bench->sole_bytes = 0;
    return true;
}

/* `title` goes on with "over 32 ranks", or with "with a 4.0GB payload (5 trials, 32 ranks)". */
static void read_title(bench_state *bench, const char *title)
{
    const char *payload = text_after(title, "with a ");
    int ranks =
        contains(title, " ranks") ? count_after(title, payload != NULL ? "trials," : "over") : 0;
    *bench = (bench_state){.ranks = ranks > 0 ? ranks : 0};
    printed_number size;
    word unit;
    if (payload != NULL && take_quantity(&payload, &size, &unit))
        bench->sole_bytes =
            round(size.value * (word_is(unit, "GB") ? 1e9 : binary_unit_bytes(unit)));
}

static bool read_header(bench_state *bench, const char *text, timing_log *log)
{
    const char *header = strstr(text, "payload");
    word headings[3];
    if (header == NULL || split_words(header, headings, 3) < 3)
        return false;
    bool bus_comes_first = word_is(headings[1], "busbw");
    if (!word_is(headings[bus_comes_first ? 2 : 1], "algbw") || !contains(header, "busbw"))
        return false;
    *bench = (bench_state){.ranks = bench->has_rows ? 0 : bench->ranks,
                           .in_table = true,
                           .bus_comes_first = bus_comes_first};
    line_prefix_learn(&bench->prefix, text, header);
    log->has_tables = true;
    return true;
}

static bool read_line(void *state, const text_line *line, void *log)
{
    bench_state *bench = state;
    const char *title = text_after(line->text, "average bandwidth of all_reduce ");
    if (title != NULL)
        read_title(bench, title);
    return title != NULL || (bench->in_table && read_row(bench, line, log)) ||
           (bench->sole_bytes > 0 && read_sole_rate(bench, line, log)) ||
           read_header(bench, line->text, log);
}

const text_format all_reduce_bench_format = {"all_reduce_bench.py", sizeof(bench_state), read_line,
                                             NULL};
