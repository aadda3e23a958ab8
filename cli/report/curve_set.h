/* Groups rows of timings or queries into curves. Rows that differ only in size share a curve. */
#ifndef FLITWISE_REPORT_CURVE_SET_H
#define FLITWISE_REPORT_CURVE_SET_H

#include "measure/support/names.h"
#include "measure/timings/measurement.h"
#include "report/charts.h"

typedef struct titled_curve {
    char *title;        /* "all_reduce on 16 ranks over 2 nodes" */
    const char *detail; /* its other columns: "system dgx-h100, run night, stride 8" */
    size_series series;
    double mean_error; /* 0 if nothing was measured */
} titled_curve;

/* Starts as all zeros. The numbers of curves and points are limited, to bound the memory. */
typedef struct curve_set {
    titled_curve *curves;
    size_t count;
    size_t point_count;
    size_t dropped_rows; /* rows that came after a limit was reached */
    name_list keys;      /* each curve's title and detail, to find it by */
} curve_set;

/* The point takes its `measured_s` from the row. */
void curve_set_add(curve_set *self, const measurement *row, size_point point);

/* Sorts points by size, and curves by falling error. No row may be added afterwards. */
void curve_set_sort(curve_set *self);

void curve_set_clear(curve_set *self);

/* Prints a section that charts measured over predicted time. Call curve_set_sort() first. */
void print_residual_section(FILE *out, const curve_set *set);

/* Prints a section that charts bandwidth and time against size, for each curve up to a limit. */
void print_curves_section(FILE *out, const curve_set *set);

#endif
