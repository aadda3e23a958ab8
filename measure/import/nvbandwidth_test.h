/* What the cells of an nvbandwidth matrix mean, in text and in JSON alike. */
#ifndef MEASURE_NVBANDWIDTH_TEST_H
#define MEASURE_NVBANDWIDTH_TEST_H

#include "measure/import/device_matrix.h"

typedef struct nvbandwidth_test {
    measurement_memory memory;
    measurement_mode mode;
    bool column_sends;
    bool sums_directions;
} nvbandwidth_test;

/* Returns false, having reported why, if the matrix does not time one copy at a time. `name` is
 * "" if it was lost. */
bool nvbandwidth_describe(const char *name, const char *description, long line,
                          nvbandwidth_test *test, timing_log *log);

typedef struct matrix_place {
    int devices;
    int row;
    int column;
} matrix_place;

void nvbandwidth_add_cell(const nvbandwidth_test *test, matrix_place place, word cell, long line,
                          timing_log *log);

#endif
