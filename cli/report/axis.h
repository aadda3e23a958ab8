/* Scales with round ticks, and the grid that two of them make. */
#ifndef FLITWISE_REPORT_AXIS_H
#define FLITWISE_REPORT_AXIS_H

#include "report/svg.h"

typedef enum axis_kind {
    AXIS_BYTES,    /* logarithmic */
    AXIS_LOG_TIME, /* in seconds */
    AXIS_RATIO,    /* logarithmic */
    AXIS_RATE,     /* from 0, in bytes/s */
    AXIS_TIME      /* from 0, in seconds */
} axis_kind;

/* Start it with its kind, include every value, and then lay it out. */
typedef struct axis {
    axis_kind kind;
    double least; /* both 0 until a value is included */
    double most;
    double step; /* between ticks: a factor if logarithmic, else a difference */
    double start_px;
    double end_px;
} axis;

/* A value that is not positive and finite is passed over. */
void axis_include(axis *self, double value);

/* Widens the range to round values, and spreads it over those pixels. */
void axis_lay_out(axis *self, double start_px, double end_px);

/* Stays within the axis. */
double axis_px(const axis *self, double value);

/* Ticks and their lines across `area`: below it, or to its left. */
void axis_draw_below(FILE *out, const axis *self, box area);
void axis_draw_left(FILE *out, const axis *self, box area);

#endif
