/* The kinds of chart that a page can hold. */
#ifndef FLITWISE_REPORT_CHARTS_H
#define FLITWISE_REPORT_CHARTS_H

#include "report/page.h"

#define MAX_BAR_PARTS 8

typedef struct bar {
    const char *label;  /* to the left of the bar */
    const char *detail; /* under the label */
    const char *note;   /* to the right of the bar */
    double parts_s[MAX_BAR_PARTS];
    double low_s; /* an interval for the sum, drawn as a line under the bar; 0 for none */
    double high_s;
    bool is_marked; /* its note is highlighted; so is the bar, if the chart has one part */
} bar;

/* Times as horizontal bars, each a stack of the same parts, whose names end with NULL. */
void bar_chart_draw(FILE *out, const char *title, const char *const *part_names, const bar *bars,
                    size_t count);

typedef struct size_point {
    double bytes;
    double predicted_s;
    double low_s; /* the 80% interval */
    double high_s;
    double measured_s;     /* 0 if there is none */
    double uncalibrated_s; /* the prediction before calibration; 0 if there is none */
    model_algorithm algorithm;
    model_protocol protocol;
} size_point;

/* One query at many sizes. */
typedef struct size_series {
    const char *name;
    double bus_factor;  /* bus bandwidth over algorithm bandwidth */
    bool is_link;       /* a copy or an RDMA write, which has no collective algorithm */
    size_point *points; /* in rising order of size */
    size_t count;
} size_series;

/* A prediction for a copy or an RDMA write has no interval. */
static inline bool has_interval(const size_point *point)
{
    return point->high_s > point->low_s * (1 + 1e-9); /* more than rounding */
}

static inline size_point size_point_of(int64_t bytes, const model_prediction *prediction)
{
    return (size_point){.bytes = (double)bytes,
                        .predicted_s = prediction->time_s,
                        .low_s = prediction->low_s,
                        .high_s = prediction->high_s,
                        .algorithm = prediction->algorithm,
                        .protocol = prediction->protocol};
}

/* Two charts against size, of bus bandwidth and of time, with the algorithm of each range beneath.
 * The prediction at `marked_bytes` gets a dot. At half width they stand side by side. */
void size_charts_draw(FILE *out, const size_series *series, size_t count, double marked_bytes,
                      bool is_half_width);

/* The index just past the run of points, from `first` on, with the same algorithm and protocol. */
size_t algorithm_range_end(const size_series *series, size_t first);

#endif
