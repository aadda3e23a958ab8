/* A strip below a size axis that names the algorithm and protocol chosen for each range of
 * sizes. */
#ifndef FLITWISE_REPORT_ALGORITHM_STRIP_H
#define FLITWISE_REPORT_ALGORITHM_STRIP_H

#include "report/axis.h"
#include "report/size_series.h"

enum {
    STRIP_HEIGHT = 21
};

void algorithm_strip_draw(FILE *out, const size_series *series, const axis *sizes, double top,
                          const char *colour);

/* The index just past the run of points, from `first` on, with the same algorithm and protocol. */
size_t algorithm_range_end(const size_series *series, size_t first);

#endif
