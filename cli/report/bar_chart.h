/* Times as horizontal bars, each a stack of the same parts. */
#ifndef FLITWISE_REPORT_BAR_CHART_H
#define FLITWISE_REPORT_BAR_CHART_H

#include <flitwise/model.h>
#include <stdio.h>

#define MAX_BAR_PARTS 16

typedef struct bar {
    char label[512];  /* to the left of the bar */
    char detail[256]; /* under the label */
    char note[192];   /* to the right of the bar */
    double parts_s[MAX_BAR_PARTS];
    double low_s; /* an interval for the sum, drawn as a line under the bar; 0 for none */
    double high_s;
    bool is_marked; /* its note is highlighted; so is the bar, if the chart has one part */
} bar;

/* A part that is zero in every bar stays out of the legend. */
void bar_chart_draw(FILE *out, const char *description, const char *const *part_names,
                    size_t part_count, const bar *bars, size_t bar_count);

/* A bar for each tier: how long a collective keeps it busy, and whether it is the limit. */
void tier_chart_draw(FILE *out, const model_system *system, const model_prediction *prediction);

#endif
