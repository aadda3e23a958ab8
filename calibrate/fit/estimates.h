/* Predictions of timings that a fit did not see: their error, and the interval that covers them. */
#ifndef CALIBRATE_ESTIMATES_H
#define CALIBRATE_ESTIMATES_H

#include "measure/check/samples.h"
#include "measure/systems/parameters.h"
#include "measure/timings/score.h"

typedef struct interval_widths {
    double of[WIDTH_COUNT];
} interval_widths;

typedef struct estimate {
    measurement timing;
    double time_s;
    double line_s;              /* at the links' line rate; the interval ends there */
    double levers[WIDTH_COUNT]; /* high_s / time_s - 1 is the sum of lever x width */
} estimate;

/* Starts as all zeros. */
typedef struct estimate_list {
    estimate *items;
    size_t count;
} estimate_list;

/* Fitting a link's constants makes a system count as changed hardware, whose interval is wider.
 * So `evidence_from` says how far the system is measured; NULL if it is for all these samples. */
void estimates_add(estimate_list *list, const model_system *system,
                   const model_system *evidence_from, sample_span samples);

/* Empties `from`. */
void estimates_move(estimate_list *to, estimate_list *from);

/* The widths whose interval holds 80% of the timings, and misses the rest by least. */
interval_widths estimates_fit_widths(const estimate_list *list);

/* The caller frees the score. */
score *estimates_score(const estimate_list *list, interval_widths widths);

#endif
