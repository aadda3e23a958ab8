/* Predictions of timings that a fit did not see: their error, and the interval that covers them. */
#ifndef CALIBRATE_FORECASTS_H
#define CALIBRATE_FORECASTS_H

#include "common/score.h"
#include "fit/samples.h"

/* library.interval.latency and library.interval.transfer */
enum {
    WIDTH_LATENCY,
    WIDTH_TRANSFER,
    WIDTH_COUNT
};
extern const char *const width_names[WIDTH_COUNT];

typedef struct interval_widths {
    double of[WIDTH_COUNT];
} interval_widths;

typedef struct forecast {
    measurement timing;
    double time_s;
    double line_s;              /* at the links' line rate; the interval ends there */
    double levers[WIDTH_COUNT]; /* high_s / time_s - 1 is the sum of lever x width */
} forecast;

/* Starts as all zeros. */
typedef struct forecast_list {
    forecast *items;
    size_t count;
} forecast_list;

void forecasts_add(forecast_list *list, const model_system *system, sample_span samples);

/* Empties `from`. */
void forecasts_move(forecast_list *to, forecast_list *from);

/* The widths whose interval holds 80% of the timings, and misses the rest by least. */
interval_widths forecasts_fit_widths(const forecast_list *list);

/* The caller frees the score. */
score *forecasts_score(const forecast_list *list, interval_widths widths);

/* The system with one width so great that low_s is the time at line rate, and the other zero. */
model_system *system_with_widest_interval(const model_system *system, int width);

#endif
