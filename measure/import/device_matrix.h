/* A printed matrix with a numbered column and row for each device, and the copies that it times. */
#ifndef MEASURE_DEVICE_MATRIX_H
#define MEASURE_DEVICE_MATRIX_H

#include "measure/import/table_row.h"

#define MATRIX_MAX_DEVICES (TABLE_MAX_COLUMNS - 1)

typedef struct device_matrix {
    plain_table table;
    int devices;
    int rows_left;
} device_matrix;

/* Opens the matrix if `numbers`, which points into the line, reads "0 1 2 ...". */
bool matrix_open(device_matrix *matrix, const text_line *line, const char *own_text,
                 const char *numbers, timing_log *log);

/* The row's key is less than `devices`, and its fields follow from index 1. */
bool matrix_read_row(device_matrix *matrix, const text_line *line, table_row *row, timing_log *log);

/* Reports rows that never came. */
void matrix_close(device_matrix *matrix, long line, timing_log *log);

/* A copy within one node of that many devices, to be given its ends, size and time. */
measurement device_copy(int devices, long line, timing_log *log);

#endif
