#include "measure/import/table_row.h"

#include <ctype.h>
#include <string.h>

void table_open(plain_table *table, const text_line *header, const char *tool_text, size_t columns,
                timing_log *log)
{
    line_prefix_learn(&table->prefix, header->text, tool_text);
    table->columns = columns <= TABLE_MAX_COLUMNS ? columns : 0;
    table->last_field_decimals = 2;
    log->tables++;
    if (columns > TABLE_MAX_COLUMNS)
        input_fail(log->input, header->number, "more than %d columns", TABLE_MAX_COLUMNS);
}

static bool is_numeric(word field)
{
    return isdigit((unsigned char)*field.start) || word_is(field, "N/A") || word_is(field, "inf") ||
           word_is(field, "nan") || word_is(field, "-nan");
}

static size_t decimals_of(word field)
{
    const char *point = memchr(field.start, '.', field.length);
    return point != NULL ? (size_t)(field.start + field.length - point) - 1 : 0;
}

/* Detects a file that ends in the middle of a number: tools print a fixed number of decimals. */
static bool last_field_is_complete(plain_table *table, const text_line *line, word last)
{
    if (!isdigit((unsigned char)*last.start))
        return true;
    if (line->unterminated && last.start[last.length] == '\0' &&
        decimals_of(last) < table->last_field_decimals)
        return false;
    table->last_field_decimals = decimals_of(last);
    return true;
}

bool table_read_row(plain_table *table, const text_line *line, table_row *row, timing_log *log)
{
    if (table->columns == 0)
        return false;
    const char *text = line_prefix_skip(&table->prefix, line->text);
    if (!word_to_count(row->fields[0] = next_word(&text), &row->key))
        return false;
    size_t count = 1 + split_words(text, row->fields + 1, table->columns);
    if (count > 1 ? !is_numeric(row->fields[1]) : !line->unterminated)
        return false;
    if (count == table->columns && last_field_is_complete(table, line, row->fields[count - 1]))
        return true;
    log_leave_out_row(log, line->number, reason_cut_off);
    return false;
}

bool table_read_number(const table_row *row, size_t column, const text_line *line,
                       printed_number *number, timing_log *log)
{
    if (word_to_number(row->fields[column], number) && number->value > 0)
        return true;
    if (row->key > 0)
        log_leave_out_row(log, line->number, "the figure is zero or not a plain number");
    return false;
}
