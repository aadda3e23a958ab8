/* Reads a printed matrix of copies between devices, whose rows and columns are numbered from 0. */
#ifndef MEASURE_DEVICE_MATRIX_H
#define MEASURE_DEVICE_MATRIX_H

#include "measure/import/table_row.h"

#define MATRIX_MAX_DEVICES (TABLE_MAX_COLUMNS - 1)

typedef struct device_matrix {
    plain_table table;
    long title_line;
    bool awaits_header; /* a title has been read, and the column numbers have not */
    int devices;
    int rows_left;
    long header_line;
} device_matrix;

/* Opens the matrix if `numbers`, a part of the line, reads "0 1 2 ...".
 * `tool_text` is where the line starts after any launcher's prefix. */
bool matrix_open(device_matrix *matrix, const text_line *line, const char *tool_text,
                 const char *numbers, timing_log *log);

/* Whether the line is a row. If so, row->key is its device, and cells start at fields[1]. */
bool matrix_read_row(device_matrix *matrix, const text_line *line, table_row *row, timing_log *log);

/* Warns if rows are missing. Usable as `finish` by a parser whose state starts with a matrix. */
void matrix_close(void *matrix, void *log);

/* Starts a timing of a copy in a node of `devices`. The caller adds the two ends, size and time. */
measurement device_copy(int devices, long line, timing_log *log);

#endif
