/* What the cells of an nvbandwidth matrix mean, in text and in JSON alike. */
#ifndef MEASURE_NVBANDWIDTH_TEST_H
#define MEASURE_NVBANDWIDTH_TEST_H

#include "measure/import/device_matrix.h"

typedef struct nvbandwidth_test {
    measurement_memory memory;
    measurement_mode mode;
    bool column_sends;    /* the column's device is the source */
    bool sums_directions; /* a cell is the sum of both directions */
} nvbandwidth_test;

/* Fills in `test` from a test's name, or "" if that is missing, and the line that describes its
 * matrix. Returns false for a test that does not time one copy over one link. */
bool nvbandwidth_describe(const char *name, const char *description, long line,
                          nvbandwidth_test *test, timing_log *log);

typedef struct matrix_position {
    int devices;
    int row;
    int column;
} matrix_position;

void nvbandwidth_add_cell(const nvbandwidth_test *test, matrix_position position, word cell,
                          long line, timing_log *log);

#endif
