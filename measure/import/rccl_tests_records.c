/* Reads the JSON and the CSV that rccl-tests writes: two records for each size, with the same
 * fields in both. A CSV row is turned into the JSON's object. */
#include "measure/csv/csv_file.h"
#include "measure/csv/csv_numbers.h"
#include "measure/import/json_logs.h"
#include "measure/import/nccl_row.h"
#include "measure/import/timed_call.h"
#include "measure/support/words.h"

#include <string.h>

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
    const char *text = text_of(record, name);
    printed_number number;
    return word_to_number((word){text, strlen(text)}, &number)
               ? number.value
               : json_number_value(field(record, name));
}

/* With MPI, `ranks` counts processes, each of which may drive several GPUs. */
static void read_placement(json_t *record, timed_call *call)
{
    double processes = number_of(record, "ranks");
    double per_node = number_of(record, "ranksPerNode");
    double gpus = processes * number_of(record, "gpusPerRank");
    call->ranks = gpus == 0 || (!call_ranks_fit(call, gpus) && call_ranks_fit(call, processes))
                      ? processes
                      : gpus;
    call->nodes = number_of(record, "nodes");
    if (call->nodes == 0 && per_node > 0)
        call->nodes = processes / per_node;
    if (field(record, "gpus") != NULL) {
        call->ranks = number_of(record, "gpus");
        call->nodes = 1;
    }
}

void read_rccl_tests_record(json_t *record, long line, timing_log *log)
{
    const char *type_name = text_of(record, "type");
    const nccl_type *type = nccl_type_named((word){type_name, strlen(type_name)});
    timed_call call = {.op = text_of(record, field(record, "name") != NULL ? "name" : "collective"),
                       .bytes = number_of(record, "size"),
                       .time_us = {number_of(record, "time"), 0.005},
                       .algorithm_gb_per_s = stored_rate(number_of(record, "algBw")),
                       .bus_gb_per_s = stored_rate(number_of(record, "busBw")),
                       .datatype = type != NULL ? type->datatype : 0,
                       .layer = LAYER_RCCL};
    read_placement(record, &call);
    /* Where a rank receives only a part, the size may be that part's. The bandwidth tells. */
    if ((call_is_of(&call, MODEL_REDUCE_SCATTER) || call_is_of(&call, MODEL_SCATTER)) &&
        !call_size_fits(&call))
        call.bytes *= call.ranks;
    if (number_of(record, "inPlace") != 0 || json_is_true(field(record, "inPlace")))
        return;
    if (field(record, "inPlace") == NULL || type == NULL)
        log_leave_out_row(log, line, reason_cut_off);
    else if (number_of(record, "wrong") != 0)
        log_leave_out_row(log, line, reason_failed_validation);
    else
        log_add_call(log, line, &call, "this record does not show what ran, or where");
}

/* ---- CSV ------------------------------------------------------------------------------------ */

#define MAX_COLUMNS 64

typedef struct csv_table {
    char headings[MAX_COLUMNS][32];
    size_t columns; /* 0 above the header */
    number_style style;
} csv_table;

static bool is_header(const char *text)
{
    return contains(text, "inplace") && contains(text, "algbw") && contains(text, "collective");
}

static bool read_header(csv_table *table, const csv_row *row)
{
    size_t known = 0;
    for (size_t i = 0; i < row->count; i++)
        known += same_word(row->cells[i], "inplace") || same_word(row->cells[i], "algbw");
    if (known < 2 || row->count > MAX_COLUMNS)
        return false;
    for (table->columns = 0; table->columns < row->count; table->columns++)
        snprintf(table->headings[table->columns], sizeof *table->headings, "%s",
                 row->cells[table->columns]);
    return true;
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

/* With MPI the node count comes before `ranks` with no heading, which moves the size under `type`.
 */
static bool has_unnamed_nodes(const csv_table *table, const csv_row *row)
{
    for (size_t i = 0; i < table->columns && i < row->count; i++)
        if (same_word(table->headings[i], "type"))
            return is_digit(row->cells[i][0]);
    return false;
}

static void read_row(csv_table *table, const csv_row *row, timing_log *log)
{
    json_t *record = json_object();
    bool awaits_nodes = has_unnamed_nodes(table, row);
    model_error error;
    size_t column = 0;
    for (char **cell = row->cells; cell < row->cells + row->count && column < table->columns;
         cell++) {
        bool is_nodes = awaits_nodes && same_word(table->headings[column], "ranks");
        const char *key = is_nodes ? "nodes" : table->headings[column++];
        awaits_nodes &= !is_nodes;
        if (is_digit(**cell) &&
            !number_make_plain(&table->style, *cell, same_word(key, "size"), &error))
            input_fail(log->input, row->line, "%s: %s", key, error.message);
        json_object_set_new(record, key, json_string(*cell));
    }
    if (field(record, "busBw") != NULL &&
        (column == table->columns || field(record, "wrong") != NULL))
        read_rccl_tests_record(record, row->line, log);
    else if (is_digit(row->cells[0][0]))
        log_leave_out_row(log, row->line, reason_cut_off);
    json_decref(record);
}

static bool read_line(void *has_header, const text_line *line, void *log)
{
    (void)log;
    *(bool *)has_header |= is_header(line->text);
    return *(bool *)has_header && is_header(line->text);
}

static void finish(void *has_header, void *target)
{
    timing_log *log = target;
    input_file *input = log->input;
    if (!*(bool *)has_header || log->tables > 0)
        return;
    rewind(input->stream);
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
    log->tables += table.columns > 0;
    csv_reader_close(reader);
}

const text_format rccl_tests_csv_format = {"rccl-tests", sizeof(bool), read_line, finish};
