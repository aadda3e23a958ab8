/* A row of a plain table: a count, then fields that the header has numbered. */
#ifndef MEASURE_TABLE_ROW_H
#define MEASURE_TABLE_ROW_H

#include "measure/import/timing_log.h"
#include "measure/text/line_prefix.h"
#include "measure/text/line_words.h"

#define TABLE_MAX_COLUMNS 160

typedef struct plain_table {
    line_prefix prefix;
    size_t columns;             /* 0 while no table is open */
    size_t last_field_decimals; /* as in the row before; 2 for the first, unless the parser knows */
} plain_table;

typedef struct table_row {
    int64_t key; /* the first field: a size, or a matrix's row number */
    word fields[TABLE_MAX_COLUMNS + 1];
} table_row;

/* `own_text` is as for line_prefix_learn(). */
void table_open(plain_table *table, const text_line *header, const char *own_text, size_t columns,
                timing_log *log);

/* Returns whether the line is a whole row. One that starts like a row and is not whole is
 * reported; any other line is text around the table. */
bool table_read_row(plain_table *table, const text_line *line, table_row *row, timing_log *log);

/* Reads a field as a number above zero, or reports the row. */
bool table_read_number(const table_row *row, size_t column, const text_line *line,
                       printed_number *number, timing_log *log);

#endif
