/* Parses the output of perftest: ib_write_bw, ib_send_lat and the like. */
#include "measure/import/table_row.h"
#include "measure/support/allocate.h"

#include <stdlib.h>
#include <string.h>

#define MAX_SMALL_READ_BYTES  256
#define MAX_QUEUE_PAIRS       64 /* more make no difference to any bond */
#define MESSAGE_RATE_DECIMALS 6

/* What the lines above a table say. */
typedef struct perftest_setup {
    bool has_title;
    bool both_ways;
    bool round_trip; /* true for reads and atomics; other latencies are already halved */
    bool two_ports;
    bool repeats_one_side; /* --report-both: one direction of the previous table's total */
    bool device_memory;
    int64_t local_lid;
    bool loopback;
    int queue_pairs; /* 0 for one */
} perftest_setup;

typedef struct perftest_state {
    perftest_setup next;  /* the settings read so far for the next table */
    perftest_setup setup; /* the settings of the open table */
    int gpu_processes;    /* those that have opened a GPU, and not yet printed their title */
    bool awaits_rows;
    plain_table table;
    size_t value_column;        /* the bandwidth or the latency */
    size_t message_rate_column; /* 0 if there is none */
    double unit_bytes_per_s;    /* 0 for a latency */
    double request_s;           /* the one-way time of a read's request */
    measurement row;
} perftest_state;

/* A heading's column, or 0 if it is absent. After #bytes and #iterations, each ends in "[unit]". */
static size_t column_of(const char *header, const char *heading)
{
    const char *found = strstr(header, heading);
    return found != NULL ? 2 + count_character(header, ']') - count_character(found, ']') : 0;
}

static bool find_value_column(perftest_state *perftest, const char *header)
{
    static const struct {
        const char *heading;
        double unit_bytes_per_s;
    } value_headings[] = {
        {"BW average[Gb/sec]", 1e9 / 8}, {"BW average[MiB/sec]", 1 << 20},
        {"BW average[MB/sec]", 1 << 20}, /* older versions' name for MiB */
        {"t_typical[usec]", 0},          {"t_avg[usec]", 0},
    };
    for (size_t i = 0; i < COUNT_OF(value_headings); i++) {
        perftest->value_column = column_of(header, value_headings[i].heading);
        perftest->unit_bytes_per_s = value_headings[i].unit_bytes_per_s;
        if (perftest->value_column > 0)
            return true;
    }
    return false;
}

static void describe_rows(perftest_state *perftest, long line, timing_log *log)
{
    const perftest_setup *setup = &perftest->setup;
    measurement *row = &perftest->row;
    *row = (measurement)MEASUREMENT_INIT;
    row->layer = LAYER_VERBS;
    row->query.op = (model_op)log_shown_or_flag(log, line, FACT_OP, MODEL_P2P);
    row->query.ranks = log_shown_or_flag(log, line, FACT_RANKS, 2);
    /* Two adapters in one host look like two hosts, so only the user can say that it was one. */
    bool one_host = setup->loopback || log->flags[FACT_NODES].value == 1;
    row->query.nodes = log_shown_or_flag(log, line, FACT_NODES, one_host ? 1 : 2);
    if (perftest->unit_bytes_per_s > 0)
        row->mode = setup->both_ways ? MODE_DUPLEX : MODE_STREAM;
    row->query.max_channels = setup->queue_pairs;
    if (setup->has_title)
        row->memory = setup->device_memory ? MEMORY_DEVICE : MEMORY_HOST;
    else
        input_warn(log->input, line, "this perftest table has lost its title; taken as one-way");
}

static void open_table(perftest_state *perftest, const text_line *line, const char *header,
                       timing_log *log)
{
    perftest->next.device_memory |= perftest->gpu_processes > 0;
    perftest->gpu_processes = 0;
    /* A server and a client that share a terminal print the header twice. */
    if (!perftest->awaits_rows || perftest->next.has_title)
        perftest->setup = perftest->next;
    perftest->next = (perftest_setup){0};
    perftest->awaits_rows = true;
    perftest->table.columns = 0;
    perftest->request_s = 0;
    perftest->message_rate_column = column_of(header, "MsgRate[Mpps]");
    if (perftest->setup.repeats_one_side)
        return;
    if (!find_value_column(perftest, header)) {
        log_leave_out_table(log, line->number, "it has no average bandwidth or time in usec");
    } else if (perftest->setup.two_ports) {
        log_leave_out_table(log, line->number, "a dual-port run adds up two links");
    } else {
        describe_rows(perftest, line->number, log);
        size_t columns = 2 + count_character(header, ']') + contains(header, "tps average");
        table_open(&perftest->table, line, header, columns, log);
        if (perftest->message_rate_column + 1 == perftest->table.columns)
            perftest->table.last_field_decimals = MESSAGE_RATE_DECIMALS;
    }
}

/* Uses the bandwidth or the message rate, whichever was printed with more significant digits.
 * Returns false if the two disagree. */
static bool read_message_time(const perftest_state *perftest, const table_row *row, double *time_s)
{
    printed_number bandwidth;
    printed_number rate;
    if (!word_to_number(row->fields[perftest->value_column], &bandwidth))
        return false;
    printed_number messages_per_s =
        number_scaled(bandwidth, perftest->unit_bytes_per_s / (double)row->key);
    if (perftest->message_rate_column > 0) {
        if (!word_to_number(row->fields[perftest->message_rate_column], &rate))
            return false;
        rate = number_scaled(rate, 1e6);
        if (!numbers_agree(messages_per_s, rate, 0.01))
            return false;
        messages_per_s = rate.rounding < messages_per_s.rounding ? rate : messages_per_s;
    }
    double directions = perftest->setup.both_ways ? 2 : 1;
    *time_s = messages_per_s.value > 0 ? directions / messages_per_s.value : 0;
    return true;
}

/* A read is a request and then the data. The request takes half of a small read's time. */
static bool subtract_request_time(perftest_state *perftest, const table_row *row,
                                  const text_line *line, double *time_s, timing_log *log)
{
    if (perftest->request_s == 0 && row->key > MAX_SMALL_READ_BYTES) {
        log_leave_out_row(log, line->number,
                          "a read's round trip cannot be split without a size up to 256 B");
        return false;
    }
    if (perftest->request_s == 0) {
        perftest->request_s = *time_s / 2;
        input_warn(log->input, line->number,
                   "these latencies are round trips; took half of this row's off each");
    }
    *time_s -= perftest->request_s;
    return true;
}

static bool read_time(perftest_state *perftest, const table_row *row, const text_line *line,
                      double *time_s, timing_log *log)
{
    printed_number time_us;
    if (perftest->unit_bytes_per_s > 0) {
        bool consistent = read_message_time(perftest, row, time_s);
        if (!consistent)
            log_leave_out_row(log, line->number, reason_inconsistent);
        return consistent;
    }
    if (!table_read_number(row, perftest->value_column, line, &time_us, log))
        return false;
    *time_s = time_us.value * 1e-6;
    return !perftest->setup.round_trip || subtract_request_time(perftest, row, line, time_s, log);
}

static void add_row(perftest_state *perftest, const table_row *row, const text_line *line,
                    timing_log *log)
{
    double time_s = 0;
    perftest->awaits_rows = false;
    if (row->key == 0 || !read_time(perftest, row, line, &time_s, log))
        return;
    if (row->key == perftest->row.query.bytes && time_s == perftest->row.time_s)
        return; /* the server's copy of the client's row */
    perftest->row.query.bytes = row->key;
    perftest->row.time_s = time_s;
    log_add_row(log, line->number, perftest->row);
}

static bool is_on(const char *text, const char *setting)
{
    const char *value = text_after(text, setting);
    return value != NULL && starts_with(value + strspn(value, " :"), "ON");
}

/* Detects a loopback by equal local and remote LIDs. RoCE has none, and prints 0. */
static void read_address(perftest_setup *setup, const char *text)
{
    const char *lid_text = text_after(text, " address: LID ");
    int64_t lid = lid_text != NULL ? strtoll(lid_text, NULL, 16) : 0;
    if (lid > 0 && contains(text, "local"))
        setup->local_lid = lid;
    else if (lid > 0)
        setup->loopback = lid == setup->local_lid;
}

/* Several queue pairs can use several members of a bond. */
static void read_queue_pairs(perftest_setup *setup, const char *text)
{
    const char *value = text_after(text, "Number of qps");
    long count = value != NULL ? strtol(value + strspn(value, " :"), NULL, 10) : 0;
    if (count > 1)
        setup->queue_pairs = count < MAX_QUEUE_PAIRS ? (int)count : MAX_QUEUE_PAIRS;
}

/* A title starts afresh, so that the lines of a run that died do not apply to the next. */
static bool read_title(perftest_state *perftest, const char *text)
{
    static const char *const verbs[] = {"RDMA_Write", "RDMA_Read ", "Send ", "Atomic "};
    if (!contains(text, "BW Test") && !contains(text, "Latency Test"))
        return false;
    for (size_t i = 0; i < COUNT_OF(verbs); i++) {
        if (contains(text, verbs[i])) {
            perftest->next = (perftest_setup){.has_title = true,
                                              .both_ways = contains(text, "Bidirectional"),
                                              .round_trip = contains(text, "RDMA_Read ") ||
                                                            contains(text, "Atomic "),
                                              .device_memory = perftest->gpu_processes > 0};
            perftest->gpu_processes -= perftest->gpu_processes > 0;
            return true;
        }
    }
    return false;
}

static bool read_line(void *state, const text_line *line, void *log)
{
    perftest_state *perftest = state;
    perftest_setup *next = &perftest->next;
    const char *text = line->text;
    table_row row;
    if (table_read_row(&perftest->table, line, &row, log)) {
        add_row(perftest, &row, line, log);
        return true;
    }
    const char *header = strstr(text, "#bytes");
    if (header != NULL && contains(header, "#iterations")) {
        open_table(perftest, line, header, log);
        return true;
    }
    if (contains(text, "Picking device No") || contains(text, "Using ROCm Device") ||
        (perftest->gpu_processes == 0 && contains(text, "allocated GPU buffer")))
        perftest->gpu_processes++;
    if (perftest->setup.both_ways || perftest->setup.repeats_one_side)
        next->repeats_one_side |=
            contains(text, "Local results") || contains(text, "Remote results");
    if (next->has_title) {
        next->device_memory |= contains(text, "Use ") && is_on(text, " memory");
        next->two_ports |= is_on(text, "Dual-port");
        read_address(next, text);
        read_queue_pairs(next, text);
    }
    return contains(text, " Test") && read_title(perftest, text);
}

const text_format perftest_format = {"perftest", sizeof(perftest_state), read_line, NULL};
