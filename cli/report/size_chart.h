/* Bandwidth or time against size: predictions with their intervals, measurements, and beneath them
 * the algorithm of each range. */
#ifndef FLITWISE_REPORT_SIZE_CHART_H
#define FLITWISE_REPORT_SIZE_CHART_H

#include "report/size_series.h"

#include <stdio.h>

typedef struct size_chart {
    const size_series *series;
    size_t count;
    bool shows_time;     /* otherwise it shows bus bandwidth */
    bool is_half_width;  /* so that two stand side by side */
    double marked_bytes; /* the size to highlight with a dot; 0 for none */
} size_chart;

void size_chart_draw(FILE *out, const size_chart *chart);

/* The index just past the run of points, from `first` on, with the same algorithm and protocol. */
size_t algorithm_range_end(const size_series *series, size_t first);

#endif
