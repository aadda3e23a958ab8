/* Parses the OSU micro-benchmarks: latency, bandwidth and the blocking collectives. */
#include "measure/import/plain_table.h"
#include "measure/support/allocate.h"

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

/* For these operations OSU's size is one rank's shard, while nccl-tests' is the whole buffer. */
static const unsigned per_rank_ops =
    1 << MODEL_ALL_GATHER | 1 << MODEL_ALLTOALL | 1 << MODEL_GATHER | 1 << MODEL_SCATTER;

typedef struct osu_state {
    plain_table table;
    size_t check_column; /* the index of "Validation"; 0 if there is none */
    bool has_title;
    bool title_is_used;   /* a table has taken the title; a "Datatype:" line frees it again */
    const osu_test *test; /* NULL for a title that is not in `tests` */
} osu_state;

/* `title` follows "OSU ", as in "MPI-CUDA Bandwidth Test v7.5". */
static void read_title(osu_state *osu, const char *title)
{
    word library = next_word(&title);
    title += strspn(title, " ");
    *osu = (osu_state){.has_title = true};
    measurement *shared = &osu->table.shared;
    if (word_is(library, "MPI") || starts_with(library.start, "MPI-"))
        shared->layer = LAYER_MPI;
    else if (starts_with(library.start, "NCCL"))
        shared->layer = LAYER_NCCL;
    else if (starts_with(library.start, "RCCL"))
        shared->layer = LAYER_RCCL;
    else
        return;
    shared->memory = word_is(library, "MPI") ? MEMORY_HOST : MEMORY_DEVICE;
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (strncasecmp(title, tests[i].title, strlen(tests[i].title)) == 0)
            osu->test = &tests[i];
}

/* Reads "Send Buffer on DEVICE (D) and Receive Buffer on HOST (H)", which is longer than a table's
 * rows and so may be the only line that a terminal wrapped. */
static measurement_memory memory_of(const char *buffers, const char *next_line)
{
    bool is_wrapped = count_character(buffers, ')') < 2;
    char joined[256];
    snprintf(joined, sizeof joined, "%s%s", buffers, is_wrapped ? next_line : "");
    const char *receiver = strstr(joined, "Receive");
    const char *first_host = strstr(joined, "HOST");
    bool from_host = first_host != NULL && (receiver == NULL || first_host < receiver);
    if (receiver != NULL && contains(receiver, "HOST"))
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

static bool describe_point_to_point(model_query *query, timing_log *log)
{
    int nodes = log_shown_or_flag(log, FACT_NODES, NOT_SHOWN);
    query->op = (model_op)log_shown_or_flag(log, FACT_OP, MODEL_P2P);
    query->ranks = log_shown_or_flag(log, FACT_RANKS, 2);
    query->nodes = nodes == 1 || nodes == 2 ? nodes : 0;
    if (query->nodes == 0)
        LOG_WARN(log, "OSU does not print whether its two ranks shared a node, so `nodes` is left "
                      "empty; pass --nodes 1 or --nodes 2");
    return true;
}

static bool describe_untitled(measurement *shared, bool is_bandwidth, timing_log *log)
{
    static const char ambiguity[] = "this OSU table has lost its title";
    *shared = (measurement){.layer = LAYER_MPI, .mode = is_bandwidth ? MODE_STREAM : MODE_SINGLE};
    if (is_bandwidth)
        LOG_WARN(log, "%s; assumed osu_bw, and not osu_bibw", ambiguity);
    else if (log_shown_or_flag(log, FACT_OP, NOT_SHOWN) != MODEL_P2P)
        return log_complete_facts(log, NOT_SHOWN, 0, 0, ambiguity, &shared->query);
    return describe_point_to_point(&shared->query, log);
}

static bool describe_titled(measurement *shared, const osu_test *test, bool is_bandwidth,
                            timing_log *log)
{
    if (test == NULL || is_bandwidth != (test->mode != MODE_SINGLE))
        return log_leave_out_table(log, "%s", reason_unknown_op);
    shared->mode = test->mode;
    if (test->op == MODEL_P2P)
        return describe_point_to_point(&shared->query, log);
    return log_complete_facts(log, (int)test->op, 0, 0,
                              "OSU does not print the number of ranks or of nodes", &shared->query);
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
    const char *check = strstr(header, "Validation");
    osu->check_column = check != NULL ? count_columns(header) - count_columns(check) + 1 : 0;
    osu->title_is_used = true;
    osu->table.columns = 0;
    if (!table_header_is_whole(line, header, "(us) Iterations Validation", log))
        return true;
    if (titled ? describe_titled(&osu->table.shared, osu->test, is_bandwidth, log)
               : describe_untitled(&osu->table.shared, is_bandwidth, log))
        table_open(&osu->table, line, header, count_columns(header), log);
    return true;
}

/* `figure` is a latency in microseconds, or a bandwidth in MB/s. */
static void add_timing(const measurement *shared, int64_t size, double figure, timing_log *log)
{
    int64_t shards = per_rank_ops >> shared->query.op & 1 ? shared->query.ranks : 1;
    double directions = shared->mode == MODE_DUPLEX ? 2 : 1;
    double time_s =
        shared->mode == MODE_SINGLE ? figure * 1e-6 : directions * (double)size / (figure * 1e6);
    log_add_row(log, shared, size <= MODEL_MAX_BYTES / shards ? size * shards : INT64_MAX, time_s);
}

static bool read_line(void *state, const text_line *line, void *log)
{
    osu_state *osu = state;
    plain_table *table = &osu->table;
    if (table_read_row(table, line, log)) {
        double figure = 0;
        if (osu->check_column > 0 && !word_is(table->fields[osu->check_column], "Pass"))
            log_leave_out_row(log, reason_failed_validation);
        else if (table_read_number(table, 1, &figure, log))
            add_timing(&table->shared, table->key, figure, log);
        return true;
    }
    const char *title = text_after(line->text, "OSU ");
    if (title != NULL && contains(title, " Test") &&
        (contains(line->text, "# OSU ") || contains(title, " Test v"))) {
        read_title(osu, title);
        return true;
    }
    const char *buffers = osu->has_title ? strstr(line->text, "Send Buffer on") : NULL;
    if (buffers != NULL)
        table->shared.memory = memory_of(buffers, line->next);
    if (osu->has_title && contains(line->text, "Datatype:"))
        osu->title_is_used = false;
    const char *header = strstr(line->text, "Size ");
    return header != NULL && read_header(osu, line, header, log);
}

const text_format osu_format = {"OSU", sizeof(osu_state), read_line, NULL};
