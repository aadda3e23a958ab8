/* Reads the JSON and the CSV that rccl-tests writes: two records for each size, with the same
 * fields in both. A CSV row is turned into the JSON's object. */
#include "measure/csv/csv_file.h"
#include "measure/csv/csv_numbers.h"
#include "measure/import/json_logs.h"
#include "measure/import/nccl_row.h"
#include "measure/support/words.h"

#include <ctype.h>

/* Keys differ in case and punctuation between the two forms, and between versions. */
static const json_t *field(json_t *record, const char *name)
{
    for (void *at = json_object_iter(record); at != NULL; at = json_object_iter_next(record, at))
        if (same_word(json_object_iter_key(at), name))
            return json_object_iter_value(at);
    return NULL;
}

static const char *text_of(json_t *record, const char *name)
{
    const char *text = json_string_value(field(record, name));
    return text != NULL ? text : "";
}

/* Also reads a number in a string. 0 if there is none. */
static double number_of(json_t *record, const char *name)
{
    printed_number number = {json_number_value(field(record, name)), 0};
    word_to_number(whole_word(text_of(record, name)), &number);
    return number.value;
}

/* With MPI, `ranks` counts processes, each of which may drive several GPUs. */
static void read_placement(json_t *record, timed_call *call)
{
    double processes = number_of(record, "ranks");
    double per_node = number_of(record, "ranksPerNode");
    double gpus = processes * number_of(record, "gpusPerRank");
    bool only_processes_fit =
        !call_ranks_fit(call, call->op, gpus) && call_ranks_fit(call, call->op, processes);
    call->ranks = gpus == 0 || only_processes_fit ? processes : gpus;
    call->nodes = number_of(record, "nodes");
    if (call->nodes == 0 && per_node > 0)
        call->nodes = processes / per_node;
    if (field(record, "gpus") != NULL) {
        call->ranks = number_of(record, "gpus");
        call->nodes = 1;
    }
}

void read_rccl_tests_record(json_t *record, timing_log *log)
{
    if (number_of(record, "inPlace") != 0 || json_is_true(field(record, "inPlace")))
        return;
    const nccl_type *type = nccl_type_named(whole_word(text_of(record, "type")));
    timed_call call = {op_named(text_of(record, field(record, "name") ? "name" : "collective")),
                       .bytes = number_of(record, "size"),
                       .time_us = {number_of(record, "time"), TWO_DECIMALS},
                       .algorithm_gb_per_s = {number_of(record, "algBw"), TWO_DECIMALS},
                       .bus_gb_per_s = {number_of(record, "busBw"), TWO_DECIMALS},
                       .datatype = type != NULL ? type->datatype : 0,
                       .layer = LAYER_RCCL};
    read_placement(record, &call);
    /* Where a rank receives only a part, the size may be that part's. The bandwidth tells. */
    if ((call.op == MODEL_REDUCE_SCATTER || call.op == MODEL_SCATTER) && !call_size_fits(&call))
        call.bytes *= call.ranks;
    if (field(record, "inPlace") == NULL || type == NULL)
        log_leave_out_row(log, reason_cut_off);
    else if (number_of(record, "wrong") != 0)
        log_leave_out_row(log, reason_failed_validation);
    else
        log_add_call(log, &call, "this record does not show what ran, or where");
}

/* ---- CSV ------------------------------------------------------------------------------------ */

#define MAX_COLUMNS 64

typedef struct csv_table {
    char headings[MAX_COLUMNS][32];
    size_t columns; /* 0 above the header */
    number_style style;
} csv_table;

static bool read_header(csv_table *table, const csv_row *row)
{
    size_t known = 0;
    for (size_t i = 0; i < row->count; i++)
        known += same_word(row->cells[i], "inplace") || same_word(row->cells[i], "algbw");
    if (known < 2 || row->count > MAX_COLUMNS)
        return false;
    table->columns = row->count;
    for (size_t i = 0; i < row->count; i++)
        word_copy(whole_word(row->cells[i]), table->headings[i], sizeof table->headings[i]);
    return true;
}

/* With MPI the node count comes before `ranks` with no heading, so the size is under `type`. */
static bool has_unnamed_nodes(const csv_table *table, const csv_row *row)
{
    for (size_t i = 0; i < table->columns && i < row->count; i++)
        if (same_word(table->headings[i], "type"))
            return isdigit((unsigned char)row->cells[i][0]);
    return false;
}

static void read_row(csv_table *table, const csv_row *row, timing_log *log)
{
    json_t *record = json_object();
    bool awaits_nodes = has_unnamed_nodes(table, row);
    model_error error;
    size_t column = 0;
    log->input->line = row->line;
    for (size_t i = 0; i < row->count && column < table->columns; i++) {
        char *cell = row->cells[i];
        bool is_nodes = awaits_nodes && same_word(table->headings[column], "ranks");
        const char *key = is_nodes ? "nodes" : table->headings[column++];
        awaits_nodes &= !is_nodes;
        if (isdigit((unsigned char)*cell) &&
            !number_make_plain(&table->style, cell, same_word(key, "size"), &error))
            LOG_FAIL(log, "%s: %s", key, error.message);
        json_object_set_new(record, key, json_string(cell));
    }
    if (field(record, "busBw") && (column == table->columns || field(record, "wrong")))
        read_rccl_tests_record(record, log);
    else if (isdigit((unsigned char)row->cells[0][0]))
        log_leave_out_row(log, reason_cut_off);
    json_decref(record);
}

/* Only looks for a header. If there is one, finish() reads the file again as CSV. */
static bool read_line(void *header_line, const text_line *line, void *log)
{
    (void)log;
    const char *text = line->text;
    if (!contains(text, "inplace") || !contains(text, "algbw") || !contains(text, "collective"))
        return false;
    *(long *)header_line = line->number;
    return true;
}

static void finish(void *state, void *target)
{
    const long *header_line = state;
    timing_log *log = target;
    input_file *input = log->input;
    if (*header_line == 0 || !log_start_csv(log, *header_line))
        return;
    csv_reader *reader = csv_reader_open(input->stream, input->name);
    csv_table table = {0};
    for (csv_row row; !input->failed;) {
        input->failed = !csv_reader_next(reader, &row, &input->error);
        if (input->failed || row.count == 0)
            break;
        if (read_header(&table, &row))
            table.style = (number_style){.separator = csv_reader_keep_separator(reader)};
        else if (table.columns > 0)
            read_row(&table, &row, log);
    }
    log->has_tables = table.columns > 0;
    csv_reader_close(reader);
}

const text_format rccl_tests_csv_format = {"rccl-tests", sizeof(long), read_line, finish};
