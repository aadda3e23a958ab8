/* Quantities as people read them. Each function returns its text by value, so that a call can be
 * an argument: printf("%s", bytes_text(size).text). */
#ifndef MEASURE_UNITS_H
#define MEASURE_UNITS_H

#include "measure/support/errors.h"

typedef struct short_text {
    char text[48];
} short_text;

PRINTF_LIKE(1) short_text short_format(const char *format, ...);

short_text number_text(double value);     /* "0.941", "16.5", "4096" */
short_text percent_text(double fraction); /* "94.1%" */
short_text bytes_text(double bytes);      /* "512 B", "1.5 GiB" */
short_text time_text(double time_s);      /* "17.9 us", "4.12 ms" */
short_text rate_text(double bytes_per_s); /* "367 GB/s" */

/* "1 node", "8 nodes" */
short_text count_text(double count, const char *noun);

/* Formats a value whose `unit` is that of a model_parameter: "s", "B", "B/s", "FLOP/s" or "". */
short_text quantity_text(double value, const char *unit);

#endif
