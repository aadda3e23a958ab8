/* The median of an array. */
#ifndef MEASURE_MEDIAN_H
#define MEASURE_MEDIAN_H

#include <stddef.h>

/* Sorts `values` in place. NaN if there are none. */
double median(double *values, size_t count);

#endif
