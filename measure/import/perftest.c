/* Parses the output of perftest: ib_write_bw, ib_send_lat and the like. */
#include "measure/import/plain_table.h"
#include "measure/support/allocate.h"

#include <stdlib.h>
#include <sys/param.h>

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
    int queue_pairs; /* 0 for one; several can use several members of a bond */
} perftest_setup;

typedef struct perftest_state {
    perftest_setup next;  /* the settings read so far for the next table */
    perftest_setup setup; /* the settings of the open table */
    int gpu_processes;    /* those that have opened a GPU, and not yet printed their title */
    bool awaits_rows;
    plain_table table;          /* `shared` also keeps the previous row's size and time */
    size_t value_column;        /* the bandwidth or the latency */
    size_t message_rate_column; /* 0 if there is none */
    double unit_bytes_per_s;    /* 0 for a latency */
    double request_s;           /* the one-way time of a read's request */
} perftest_state;

/* The first of these that a table has is read. */
static const struct {
    const char *heading;
    double unit_bytes_per_s;
} value_headings[] = {
    {"BW average[Gb/sec]", 1e9 / 8}, {"BW average[MiB/sec]", 1 << 20},
    {"BW average[MB/sec]", 1 << 20}, /* older versions' name for MiB */
    {"t_typical[usec]", 0},          {"t_avg[usec]", 0},
};

/* A heading's column, or 0 if it is absent. After #bytes and #iterations, each ends in "[unit]". */
static size_t column_of(const char *header, const char *heading)
{
    const char *found = strstr(header, heading);
    return found != NULL ? 2 + count_character(header, ']') - count_character(found, ']') : 0;
}

static bool describe_rows(perftest_state *perftest, const char *header, timing_log *log)
{
    const perftest_setup *setup = &perftest->setup;
    for (size_t i = 0; i < COUNT_OF(value_headings) && perftest->value_column == 0; i++) {
        perftest->value_column = column_of(header, value_headings[i].heading);
        perftest->unit_bytes_per_s = value_headings[i].unit_bytes_per_s;
    }
    if (perftest->value_column == 0)
        return log_leave_out_table(log, "it has no average bandwidth or time in usec");
    if (setup->two_ports)
        return log_leave_out_table(log, "a dual-port run adds up two links");
    measurement *shared = &perftest->table.shared;
    *shared = (measurement){.query.max_channels = setup->queue_pairs, .layer = LAYER_VERBS};
    if (perftest->unit_bytes_per_s > 0)
        shared->mode = setup->both_ways ? MODE_DUPLEX : MODE_STREAM;
    if (setup->has_title)
        shared->memory = setup->device_memory ? MEMORY_DEVICE : MEMORY_HOST;
    else
        LOG_WARN(log, "this perftest table has lost its title; assumed a one-way test");
    /* Two adapters in one host look like two hosts, so only the user can say that it was one. */
    bool one_host = setup->loopback || log->flags[FACT_NODES].value == 1;
    return log_complete_facts(log, MODEL_P2P, 2, one_host ? 1 : 2, "", &shared->query);
}

static void open_table(perftest_state *perftest, const text_line *line, const char *header,
                       timing_log *log)
{
    perftest->next.device_memory |= perftest->gpu_processes > 0;
    /* A server and a client that share a terminal print the header twice. */
    bool is_repeat = perftest->awaits_rows && !perftest->next.has_title;
    *perftest = (perftest_state){.setup = is_repeat ? perftest->setup : perftest->next,
                                 .awaits_rows = true,
                                 .message_rate_column = column_of(header, "MsgRate[Mpps]")};
    if (!table_header_is_whole(line, header, "sec] [Mpps] [%] average", log) ||
        perftest->setup.repeats_one_side || !describe_rows(perftest, header, log))
        return;
    size_t columns = 2 + count_character(header, ']') + contains(header, "tps average");
    table_open(&perftest->table, line, header, columns, log);
    if (perftest->message_rate_column + 1 == columns)
        perftest->table.last_field_decimals = MESSAGE_RATE_DECIMALS;
}

/* Uses the bandwidth or the message rate, whichever was printed with more significant digits. */
static bool read_message_time(const perftest_state *perftest, double *time_s, timing_log *log)
{
    const plain_table *table = &perftest->table;
    printed_number bandwidth;
    printed_number millions;
    if (!word_to_number(table->fields[perftest->value_column], &bandwidth))
        return log_leave_out_row(log, reason_inconsistent);
    printed_number per_s =
        number_scaled(bandwidth, perftest->unit_bytes_per_s / (double)table->key);
    if (perftest->message_rate_column > 0) {
        if (!word_to_number(table->fields[perftest->message_rate_column], &millions) ||
            !numbers_agree(per_s, number_scaled(millions, 1e6), 0.01))
            return log_leave_out_row(log, reason_inconsistent);
        if (millions.rounding * 1e6 < per_s.rounding)
            per_s = number_scaled(millions, 1e6);
    }
    double directions = perftest->setup.both_ways ? 2 : 1;
    *time_s = per_s.value > 0 ? directions / per_s.value : 0;
    return true;
}

/* A read is a request and then the data. The request takes half of a small read's time. */
static bool read_latency(perftest_state *perftest, double *time_s, timing_log *log)
{
    double time_us = 0;
    if (!table_read_number(&perftest->table, perftest->value_column, &time_us, log))
        return false;
    if (perftest->setup.round_trip && perftest->request_s == 0) {
        if (perftest->table.key > MAX_SMALL_READ_BYTES)
            return log_leave_out_row(log, "it is a round trip, and its one-way time needs a row of "
                                          "at most 256 B; run perftest with -a");
        perftest->request_s = time_us * 1e-6 / 2;
        LOG_WARN(log, "these latencies are round trips; subtracted half of this row's from each, "
                      "to make them one-way");
    }
    *time_s = time_us * 1e-6 - perftest->request_s;
    return true;
}

static void add_row(perftest_state *perftest, timing_log *log)
{
    measurement *shared = &perftest->table.shared;
    int64_t bytes = perftest->table.key;
    double time_s = 0;
    perftest->awaits_rows = false;
    if (bytes == 0 || !(shared->mode == MODE_SINGLE ? read_latency(perftest, &time_s, log)
                                                    : read_message_time(perftest, &time_s, log)))
        return;
    if (bytes != shared->query.bytes || time_s != shared->time_s) /* or it is the server's copy */
        log_add_row(log, shared, bytes, time_s);
    shared->query.bytes = bytes;
    shared->time_s = time_s;
}

/* What follows "name : "; "" if the line has no such setting. */
static const char *setting(const char *text, const char *name)
{
    const char *value = text_after(text, name);
    return value != NULL ? value + strspn(value, " :") : "";
}

static void read_settings(perftest_setup *setup, const char *text)
{
    setup->device_memory |= contains(text, "Use ") && starts_with(setting(text, " memory"), "ON");
    setup->two_ports |= starts_with(setting(text, "Dual-port"), "ON");
    long queue_pairs = strtol(setting(text, "Number of qps"), NULL, 10);
    if (queue_pairs > 1)
        setup->queue_pairs = (int)MIN(queue_pairs, MAX_QUEUE_PAIRS);
    /* A loopback has equal local and remote LIDs. RoCE has none, and prints 0. */
    int64_t lid = strtoll(setting(text, " address: LID "), NULL, 16);
    if (lid > 0 && contains(text, "local"))
        setup->local_lid = lid;
    else if (lid > 0)
        setup->loopback = lid == setup->local_lid;
}

/* A title starts afresh, so that the lines of a run that died do not apply to the next. */
static bool read_title(perftest_state *perftest, const char *text)
{
    bool round_trip = contains(text, "RDMA_Read ") || contains(text, "Atomic ");
    if (!(contains(text, "BW Test") || contains(text, "Latency Test")) ||
        !(round_trip || contains(text, "RDMA_Write") || contains(text, "Send ")))
        return false;
    perftest->next = (perftest_setup){.has_title = true,
                                      .both_ways = contains(text, "Bidirectional"),
                                      .round_trip = round_trip,
                                      .device_memory = perftest->gpu_processes > 0};
    perftest->gpu_processes -= perftest->gpu_processes > 0;
    return true;
}

static bool read_line(void *state, const text_line *line, void *log)
{
    perftest_state *perftest = state;
    const char *text = line->text;
    if (table_read_row(&perftest->table, line, log)) {
        add_row(perftest, log);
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
        perftest->next.repeats_one_side |=
            contains(text, "Local results") || contains(text, "Remote results");
    if (perftest->next.has_title)
        read_settings(&perftest->next, text);
    return contains(text, " Test") && read_title(perftest, text);
}

const text_format perftest_format = {"perftest", sizeof(perftest_state), read_line, NULL};
