/* What a chart's colours and marks mean, in as many lines as that takes. */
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

/* Starts as all zeros. Labels are borrowed. */
typedef struct legend {
    legend_entry *entries;
    size_t count;
} legend;

/* The opacity of an interval, here and in charts. */
#define BAND_OPACITY 0.16

void legend_add(legend *self, const char *label, const char *colour, legend_mark mark);

double legend_height(const legend *self, double width);

/* Draws it from the top left of `place`, and frees its entries. */
void legend_draw(FILE *out, legend *self, box place);

#endif
