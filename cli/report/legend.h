/* A chart's legend, which wraps over as many lines as it needs. */
#ifndef FLITWISE_REPORT_LEGEND_H
#define FLITWISE_REPORT_LEGEND_H

#include "report/svg.h"

typedef enum legend_mark {
    MARK_BLOCK,
    MARK_BAND,
    MARK_LINE,
    MARK_DASHES,
    MARK_DOT
} legend_mark;

typedef struct legend_entry {
    const char *label;
    const char *colour;
    legend_mark mark;
} legend_entry;

/* Starts as all zeros. The labels are not copied. */
typedef struct legend {
    legend_entry *entries;
    size_t count;
} legend;

/* The opacity of the band that shows a prediction's interval, in the legend and in the chart. */
#define BAND_OPACITY 0.16

void legend_add(legend *self, const char *label, const char *colour, legend_mark mark);

double legend_height(const legend *self, double width);

/* Draws the legend from the top left corner of `place`, and frees its entries. */
void legend_draw(FILE *out, legend *self, box place);

#endif
