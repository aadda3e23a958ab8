/* Rows of timings or queries, gathered into curves: one for each run, system and query. */
#ifndef FLITWISE_REPORT_CURVE_BOOK_H
#define FLITWISE_REPORT_CURVE_BOOK_H

#include "measure/support/names.h"
#include "measure/timings/measurement.h"
#include "report/size_series.h"

typedef struct booked_curve {
    char *title;        /* "all_reduce on 16 ranks over 2 nodes" */
    const char *detail; /* its other columns: "system dgx-h100, run night, stride 8" */
    size_series series;
    double mean_error; /* 0 if nothing was measured */
} booked_curve;

/* Starts as all zeros. Its memory is bounded: rows past its limits are only counted. */
typedef struct curve_book {
    booked_curve *curves;
    size_t count;
    size_t point_count;
    size_t unbooked_rows;
    name_list keys;
} curve_book;

/* The point takes its `measured_s` from the row. */
void curve_book_add(curve_book *self, const measurement *row, size_point point);

/* Orders the points by size and the curves from the worst predicted. Add no rows after it. */
void curve_book_sort(curve_book *self);

void curve_book_clear(curve_book *self);

#endif
