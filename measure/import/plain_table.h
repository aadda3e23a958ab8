/* Reads the rows of a table of space-separated fields, the first of which is an integer. */
#ifndef MEASURE_PLAIN_TABLE_H
#define MEASURE_PLAIN_TABLE_H

#include "measure/import/timing_log.h"

#define TABLE_MAX_COLUMNS 160

typedef struct plain_table {
    line_prefix prefix;
    size_t columns;             /* 0 while no table is open */
    size_t last_field_decimals; /* in the previous row, to detect a cut-off number; 2 at first */
    measurement shared;         /* all that its timings have in common */
    int64_t key;                /* the row's first field: a size, or a device's number */
    word fields[TABLE_MAX_COLUMNS + 1];
} plain_table;

/* Returns false, and leaves the table out, if header_is_wrapped(): its last columns are unknown. */
bool table_header_is_whole(const text_line *header, const char *tool_text, const char *endings,
                           timing_log *log);

/* `tool_text` points to where the header starts, after any launcher's prefix. */
void table_open(plain_table *table, const text_line *header, const char *tool_text, size_t columns,
                timing_log *log);

/* Reads the line into `key` and `fields`, if it is a complete row. A row that is cut off or garbled
 * draws a warning. */
bool table_read_row(plain_table *table, const text_line *line, timing_log *log);

/* Reads a field of that row as a number above zero. Otherwise it warns that the row is left out. */
bool table_read_number(const plain_table *table, size_t column, double *value, timing_log *log);

/* A table of copies between devices, whose rows and columns are numbered from 0. */
typedef struct device_matrix {
    plain_table table;
    long title_line;
    long header_line;
    bool awaits_header; /* a title has been read, and the column numbers have not */
    int devices;
    int rows_left;
} device_matrix;

/* Opens the matrix if `numbers`, a part of the line, reads "0 1 2 ...". */
bool matrix_open(device_matrix *matrix, const text_line *line, const char *tool_text,
                 const char *numbers, timing_log *log);

/* Like table_read_row(). The cells start at fields[1]. */
bool matrix_read_row(device_matrix *matrix, const text_line *line, timing_log *log);

/* Warns if rows are missing. Usable as `finish` by a parser whose state starts with a matrix. */
void matrix_close(void *matrix, void *log);

/* Makes the timing that of a copy within a node of `devices`. */
void describe_copy(measurement *copy, int devices, timing_log *log);

#endif
