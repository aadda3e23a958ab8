#include "measure/import/plain_table.h"

#include <ctype.h>

bool table_header_is_whole(const text_line *header, const char *tool_text, const char *endings,
                           timing_log *log)
{
    return !header_is_wrapped(header, tool_text, endings) ||
           log_leave_out_table(log, "%s", reason_wrapped);
}

void table_open(plain_table *table, const text_line *header, const char *tool_text, size_t columns,
                timing_log *log)
{
    line_prefix_learn(&table->prefix, header->text, tool_text);
    table->columns = columns <= TABLE_MAX_COLUMNS ? columns : 0;
    table->last_field_decimals = 2;
    log->has_tables = true;
    if (columns > TABLE_MAX_COLUMNS)
        LOG_FAIL(log, "more than %d columns", TABLE_MAX_COLUMNS);
}

/* Whether the line holds only the last digits of a number, as after a wrapped row. */
static bool is_end_of_number(const char *text)
{
    size_t digits = strspn(text, "0123456789.");
    return digits > 0 && text[digits + strspn(text + digits, " ")] == '\0';
}

/* Detects a row that is cut off or wrapped in the middle of its last number: tools print a fixed
 * number of decimals. */
static bool last_field_is_complete(plain_table *table, const text_line *line, word last)
{
    if (!isdigit((unsigned char)*last.start))
        return true;
    const char *end = last.start + last.length;
    const char *point = memchr(last.start, '.', last.length);
    size_t decimals = point != NULL ? (size_t)(end - point) - 1 : 0;
    bool may_be_cut = *end == '\0' && (line->unterminated || is_end_of_number(line->next));
    if (may_be_cut && decimals < table->last_field_decimals)
        return false;
    table->last_field_decimals = decimals;
    return true;
}

bool table_read_row(plain_table *table, const text_line *line, timing_log *log)
{
    if (table->columns == 0)
        return false;
    word *fields = table->fields;
    const char *text = line_prefix_skip(&table->prefix, line->text);
    if (!word_to_count(fields[0] = next_word(&text), &table->key))
        return false;
    size_t count = 1 + split_words(text, fields + 1, table->columns);
    bool has_figure =
        isdigit((unsigned char)*fields[1].start) || word_in(fields[1], "N/A inf nan -nan");
    if (count > 1 ? !has_figure : !line->unterminated)
        return false;
    return (count == table->columns && last_field_is_complete(table, line, fields[count - 1])) ||
           log_leave_out_row(log, reason_cut_off);
}

bool table_read_number(const plain_table *table, size_t column, double *value, timing_log *log)
{
    printed_number number;
    *value = word_to_number(table->fields[column], &number) ? number.value : 0;
    if (*value == 0 && table->key > 0)
        log_leave_out_row(log, "the time or bandwidth is zero, or not a number");
    return *value > 0;
}

bool matrix_open(device_matrix *matrix, const text_line *line, const char *tool_text,
                 const char *numbers, timing_log *log)
{
    int devices = 0;
    int64_t number = 0;
    for (word heading = next_word(&numbers); heading.length > 0; heading = next_word(&numbers))
        if (!word_to_count(heading, &number) || number != devices++)
            return false;
    if (devices == 0)
        return false;
    matrix->awaits_header = false;
    matrix->header_line = line->number;
    matrix->devices = matrix->rows_left = devices;
    table_open(&matrix->table, line, tool_text, (size_t)devices + 1, log);
    return true;
}

bool matrix_read_row(device_matrix *matrix, const text_line *line, timing_log *log)
{
    if (matrix->rows_left == 0)
        return false;
    const char *text = line_prefix_skip(&matrix->table.prefix, line->text);
    int64_t first = 0;
    if (line->number == matrix->header_line + 1 && word_to_count(next_word(&text), &first) &&
        first == matrix->devices)
        return LOG_FAIL(log, "this matrix's lines are wrapped; save the output to a file");
    bool is_row = table_read_row(&matrix->table, line, log) && matrix->table.key < matrix->devices;
    matrix->rows_left -= is_row;
    return is_row;
}

void matrix_close(void *matrix, void *log)
{
    device_matrix *self = matrix;
    if (self->rows_left > 0)
        input_warn(((timing_log *)log)->input, self->title_line,
                   "this matrix is cut off: %d of its rows are missing", self->rows_left);
    self->rows_left = 0;
}

void describe_copy(measurement *copy, int devices, timing_log *log)
{
    copy->layer = LAYER_CUDA;
    copy->query.op = (model_op)log_shown_or_flag(log, FACT_OP, MODEL_P2P);
    copy->query.ranks = devices > 2 ? devices : 2;
    copy->query.nodes = log_shown_or_flag(log, FACT_NODES, 1);
}
