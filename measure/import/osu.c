/* Parses the OSU micro-benchmarks: latency, bandwidth and the blocking collectives. */
#include "measure/import/table_row.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <string.h>
#include <strings.h>

typedef struct osu_test {
    const char *title;
    model_op op;
    measurement_mode mode;
} osu_test;

static const osu_test tests[] = {
    {"Latency Test", MODEL_P2P, MODE_SINGLE},
    {"Bandwidth Test", MODEL_P2P, MODE_STREAM},
    {"Bi-Directional Bandwidth Test", MODEL_P2P, MODE_DUPLEX},
    {"Allreduce Latency Test", MODEL_ALL_REDUCE, MODE_SINGLE},
    {"Allgather Latency Test", MODEL_ALL_GATHER, MODE_SINGLE},
    {"Reduce_scatter Latency Test", MODEL_REDUCE_SCATTER, MODE_SINGLE},
    {"All-to-All Personalized Exchange Latency Test", MODEL_ALLTOALL, MODE_SINGLE},
    {"Broadcast Latency Test", MODEL_BROADCAST, MODE_SINGLE},
    {"Reduce Latency Test", MODEL_REDUCE, MODE_SINGLE},
    {"Gather Latency Test", MODEL_GATHER, MODE_SINGLE},
    {"Scatter Latency Test", MODEL_SCATTER, MODE_SINGLE},
};

typedef struct osu_state {
    bool has_title;
    bool title_is_used;   /* a table has taken the title; a "Datatype:" line frees it again */
    const osu_test *test; /* NULL for a title that is not in `tests` */
    measurement row;
    plain_table table;
    size_t check_column; /* the index of "Validation"; 0 if there is none */
} osu_state;

/* `title` follows "OSU ", as in "MPI-CUDA Bandwidth Test v7.5". */
static void read_title(osu_state *osu, const char *title)
{
    char library[32];
    word_copy(next_word(&title), library, sizeof library);
    title += strspn(title, " ");
    *osu = (osu_state){.has_title = true, .row = MEASUREMENT_INIT};
    if (strcmp(library, "MPI") == 0 || starts_with(library, "MPI-"))
        osu->row.layer = LAYER_MPI;
    else if (starts_with(library, "NCCL"))
        osu->row.layer = LAYER_NCCL;
    else if (starts_with(library, "RCCL"))
        osu->row.layer = LAYER_RCCL;
    else
        return;
    osu->row.memory = strcmp(library, "MPI") == 0 ? MEMORY_HOST : MEMORY_DEVICE;
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (strncasecmp(title, tests[i].title, strlen(tests[i].title)) == 0)
            osu->test = &tests[i];
}

static measurement_memory memory_of(const char *buffers)
{
    bool from_host = contains(buffers, "Send Buffer on HOST");
    if (contains(buffers, "Receive Buffer on HOST"))
        return from_host ? MEMORY_HOST : MEMORY_DEVICE_TO_HOST;
    return from_host ? MEMORY_HOST_TO_DEVICE : MEMORY_DEVICE;
}

/* Headings contain spaces, so words cannot be counted. There is one column for the size, one for
 * each "(unit)", and one each for "Iterations" and "Validation". */
static size_t count_columns(const char *header)
{
    return 1 + count_character(header, ')') + contains(header, "Iterations") +
           contains(header, "Validation");
}

static size_t find_check_column(const char *header)
{
    const char *heading = strstr(header, "Validation");
    return heading != NULL ? count_columns(header) - count_columns(heading) + 1 : 0;
}

static void describe_point_to_point(osu_state *osu, long line, timing_log *log)
{
    int nodes = log_shown_or_flag(log, line, FACT_NODES, NOT_SHOWN);
    osu->row.query.op = (model_op)log_shown_or_flag(log, line, FACT_OP, MODEL_P2P);
    osu->row.query.ranks = log_shown_or_flag(log, line, FACT_RANKS, 2);
    osu->row.query.nodes = nodes == 1 || nodes == 2 ? nodes : 0;
    if (osu->row.query.nodes == 0)
        input_warn(log->input, line,
                   "OSU does not print whether its two ranks shared a node, so `nodes` is left "
                   "empty; pass --nodes 1 or --nodes 2");
}

static bool describe_untitled(osu_state *osu, bool is_bandwidth, long line, timing_log *log)
{
    static const char ambiguity[] = "this OSU table has lost its title";
    osu->row = (measurement)MEASUREMENT_INIT;
    osu->row.layer = LAYER_MPI;
    if (is_bandwidth) {
        input_warn(log->input, line, "%s; taken as osu_bw, and not osu_bibw", ambiguity);
        osu->row.mode = MODE_STREAM;
    } else if (log_shown_or_flag(log, line, FACT_OP, NOT_SHOWN) != MODEL_P2P) {
        return log_require_flags(log, line, NOT_SHOWN, ambiguity, &osu->row.query);
    }
    describe_point_to_point(osu, line, log);
    return true;
}

static bool describe_titled(osu_state *osu, bool is_bandwidth, long line, timing_log *log)
{
    if (osu->test == NULL || is_bandwidth != (osu->test->mode != MODE_SINGLE)) {
        log_leave_out_table(log, line, "this OSU test times no operation of the model");
        return false;
    }
    osu->row.mode = osu->test->mode;
    if (osu->test->op != MODEL_P2P)
        return log_require_flags(log, line, (int)osu->test->op,
                                 "OSU does not print the number of ranks or of nodes",
                                 &osu->row.query);
    describe_point_to_point(osu, line, log);
    return true;
}

static bool read_header(osu_state *osu, const text_line *line, const char *header, timing_log *log)
{
    const char *first = header + strlen("Size") + strspn(header + strlen("Size"), " ");
    bool is_bandwidth =
        starts_with(first, "Bandwidth (MB/s)") || starts_with(first, "Bi-Bandwidth (MB/s)");
    bool is_latency = starts_with(first, "Latency (us)") || starts_with(first, "Avg Latency(us)");
    bool titled = osu->has_title && !osu->title_is_used;
    if (!is_bandwidth && !is_latency) {
        if (!titled || !(contains(first, "(us)") || contains(first, "MB/s")))
            return false;
        osu->test = NULL;
    }
    osu->title_is_used = true;
    osu->table.columns = 0;
    osu->check_column = find_check_column(header);
    if (titled ? describe_titled(osu, is_bandwidth, line->number, log)
               : describe_untitled(osu, is_bandwidth, line->number, log))
        table_open(&osu->table, line, header, count_columns(header), log);
    return true;
}

/* For these operations OSU's size is one rank's shard, while nccl-tests' is the whole buffer. */
static bool size_is_per_rank(model_op op)
{
    return op == MODEL_ALL_GATHER || op == MODEL_ALLTOALL || op == MODEL_GATHER ||
           op == MODEL_SCATTER;
}

static void add_row(osu_state *osu, const table_row *row, const text_line *line, timing_log *log)
{
    printed_number value;
    measurement timing = osu->row;
    if (osu->check_column > 0 && !word_is(row->fields[osu->check_column], "Pass")) {
        log_leave_out_row(log, line->number, reason_failed_validation);
        return;
    }
    if (!table_read_number(row, 1, line, &value, log))
        return;
    int64_t shards = size_is_per_rank(timing.query.op) ? timing.query.ranks : 1;
    timing.query.bytes = row->key <= MODEL_MAX_BYTES / shards ? row->key * shards : INT64_MAX;
    double directions = timing.mode == MODE_DUPLEX ? 2 : 1;
    timing.time_s = timing.mode == MODE_SINGLE
                        ? value.value * 1e-6
                        : directions * (double)row->key / (value.value * 1e6);
    log_add_row(log, line->number, timing);
}

static bool read_line(void *state, const text_line *line, void *log)
{
    osu_state *osu = state;
    table_row row;
    if (table_read_row(&osu->table, line, &row, log)) {
        add_row(osu, &row, line, log);
        return true;
    }
    const char *title = text_after(line->text, "OSU ");
    if (title != NULL && contains(title, " Test") &&
        (contains(line->text, "# OSU ") || contains(title, " Test v"))) {
        read_title(osu, title);
        return true;
    }
    if (osu->has_title && contains(line->text, "Send Buffer on"))
        osu->row.memory = memory_of(line->text);
    if (osu->has_title && contains(line->text, "Datatype:"))
        osu->title_is_used = false;
    const char *header = strstr(line->text, "Size ");
    return header != NULL && read_header(osu, line, header, log);
}

const text_format osu_format = {"OSU", sizeof(osu_state), read_line, NULL};
