/* Reads the rows of a table of space-separated fields, the first of which is an integer. */
#ifndef MEASURE_TABLE_ROW_H
#define MEASURE_TABLE_ROW_H

#include "measure/import/timing_log.h"
#include "measure/text/line_prefix.h"
#include "measure/text/line_words.h"

#define TABLE_MAX_COLUMNS 160

typedef struct plain_table {
    line_prefix prefix;
    size_t columns;             /* 0 while no table is open */
    size_t last_field_decimals; /* in the previous row, to detect a cut-off number; 2 at first */
} plain_table;

typedef struct table_row {
    int64_t key; /* the first field: a size, or a matrix's row number */
    word fields[TABLE_MAX_COLUMNS + 1];
} table_row;

/* `tool_text` points to where the header starts, after any launcher's prefix. */
void table_open(plain_table *table, const text_line *header, const char *tool_text, size_t columns,
                timing_log *log);

/* Returns whether the line is a complete row. A row that is cut off or garbled draws a warning. */
bool table_read_row(plain_table *table, const text_line *line, table_row *row, timing_log *log);

/* Reads a field as a number above zero. Otherwise it warns that the row is left out. */
bool table_read_number(const table_row *row, size_t column, const text_line *line,
                       printed_number *number, timing_log *log);

#endif
