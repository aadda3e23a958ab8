/* Times as horizontal bars, each a stack of the same parts. */
#ifndef FLITWISE_REPORT_BAR_CHART_H
#define FLITWISE_REPORT_BAR_CHART_H

#include "measure/support/json_values.h"

typedef struct bar_part {
    const char *key; /* of a time in seconds */
    const char *label;
} bar_part;

/* A bar is an object with its parts' times, and with "label" and "detail" to stand before it and
 * "note" after it. "is_marked" sets it apart: by its colour if it has one part, else by its note's.
 * A part that no bar has stays out of the legend. */
void bar_chart_draw(FILE *out, const char *description, const bar_part *parts, size_t part_count,
                    const json_t *bars);

#endif
