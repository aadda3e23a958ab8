/* The axis of a chart: maps values to pixels, and draws round ticks with their grid lines. */
#ifndef FLITWISE_REPORT_AXIS_H
#define FLITWISE_REPORT_AXIS_H

#include "report/svg.h"

typedef enum axis_kind {
    AXIS_BYTES,    /* logarithmic */
    AXIS_LOG_TIME, /* in seconds */
    AXIS_RATIO,    /* logarithmic */
    AXIS_NUMBER,   /* from 0 */
    AXIS_RATE,     /* from 0, in bytes/s */
    AXIS_TIME      /* from 0, in seconds */
} axis_kind;

/* Set `kind`, call axis_include() for each value, and then draw it. That sets the other fields. */
typedef struct axis {
    axis_kind kind;
    double min; /* both 0 until a value is included */
    double max;
    double step; /* between ticks: a factor if logarithmic, else a difference */
    double start_px;
    double end_px;
} axis;

/* Widens the range to hold the value. One that is not positive and finite is ignored. */
void axis_include(axis *self, double value);

typedef enum axis_side {
    AXIS_BELOW,
    AXIS_LEFT
} axis_side;

/* Widens the range to round values, fits it to that side of the plot, and draws the ticks. */
void axis_draw(FILE *out, axis *self, box plot, axis_side side);

/* The pixel of a value, clamped to the ends of the axis. The axis must have been drawn. */
double axis_px(const axis *self, double value);

#endif
