/* One plain number against another, with a line for each series. */
#ifndef FLITWISE_REPORT_LINE_CHART_H
#define FLITWISE_REPORT_LINE_CHART_H

#include <stdbool.h>
#include <stdio.h>

typedef struct line_point {
    double x;
    double y;
    char tooltip[128];
    bool is_marked; /* it gets a larger dot */
} line_point;

typedef struct line_series {
    char name[256];
    line_point points[32];
    size_t count;
} line_series;

/* Both axes start from 0. */
void line_chart_draw(FILE *out, const char *x_title, const char *y_title, const line_series *series,
                     size_t count);

#endif
