#include "fit/held_out.h"

#include "measure/support/allocate.h"

#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdlib.h>

static const double COVERAGE = 0.8;
static const double NETWORK_RATIOS[] = {0, 0.25, 0.5, 0.75, 1, 1.5, 2}; /* to the latency width */

/* The transfer width is sought from 1/8 to 2 times the latency width, in quarters of an octave. */
enum {
    FIRST_RATIO_STEP = -12,
    LAST_RATIO_STEP = 4
};

static void append(held_out_list *list, held_out added)
{
    list->items = grow(list->items, list->count, sizeof *list->items);
    list->items[list->count++] = added;
}

static model_system *with_evidence(const model_system *system, const model_system *evidence_from)
{
    const char *basis =
        evidence_from ? parameter_named(evidence_from, "evidence.basis").text : "measured";
    const model_override overrides[] = {{"evidence.basis", basis, 0},
                                        {"library.interval.extrapolated", NULL, 1}};
    return system_must_derive(system, overrides, evidence_from ? 1 : 2);
}

void held_out_add(held_out_list *list, const model_system *system,
                  const model_system *evidence_from, sample_span samples)
{
    model_system *restated = with_evidence(system, evidence_from);
    model_system *widest[WIDTH_COUNT];
    for (int width = 0; width < WIDTH_COUNT; width++)
        widest[width] = system_with_widest_interval(restated, width);
    model_system_close(restated);
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        held_out added = {item->timing, sample_time_s(system, item), .line_s = INFINITY};
        for (int width = 0; width < WIDTH_COUNT; width++) {
            model_prediction prediction = sample_prediction(widest[width], item);
            added.sensitivities[width] = (prediction.high_s / prediction.time_s - 1) / MAX_WIDTH;
            added.line_s = fmin(added.line_s, prediction.low_s);
        }
        append(list, added);
    }
    for (int width = 0; width < WIDTH_COUNT; width++)
        model_system_close(widest[width]);
}

void held_out_move(held_out_list *to, held_out_list *from)
{
    for (size_t i = 0; i < from->count; i++)
        append(to, from->items[i]);
    free(from->items);
    *from = (held_out_list){0};
}

static double width_at(const held_out *item, interval_widths widths)
{
    double sum = 0;
    for (int width = 0; width < WIDTH_COUNT; width++)
        sum += item->sensitivities[width] * widths.of[width];
    return sum;
}

static double absolute_residual(const held_out *item)
{
    return fabs(log(item->timing.time_s / item->time_s));
}

/* Scales the three widths together, until the interval covers 80% of the timings. */
static interval_widths scaled_to_cover(const held_out_list *list, interval_widths shape)
{
    double *needed = allocate(list->count, sizeof *needed);
    for (size_t i = 0; i < list->count; i++)
        needed[i] = expm1(absolute_residual(&list->items[i])) / width_at(&list->items[i], shape);
    double scale =
        gsl_stats_select(needed, 1, list->count, (size_t)ceil(COVERAGE * (double)list->count) - 1);
    free(needed);
    for (int width = 0; width < WIDTH_COUNT; width++)
        shape.of[width] = fmin(shape.of[width] * scale, MAX_WIDTH);
    return shape;
}

/* Winkler's interval score in log time: the half-width, plus a penalty for each timing outside. */
static double interval_score(const held_out_list *list, interval_widths widths)
{
    double total = 0;
    for (size_t i = 0; i < list->count; i++) {
        double half_width = log1p(width_at(&list->items[i], widths));
        total +=
            half_width + fmax(absolute_residual(&list->items[i]) - half_width, 0) / (1 - COVERAGE);
    }
    return total;
}

interval_widths held_out_fit_widths(const held_out_list *list)
{
    interval_widths best = {{0}};
    double best_score = INFINITY;
    for (int step = FIRST_RATIO_STEP; list->count > 0 && step <= LAST_RATIO_STEP; step++) {
        for (size_t i = 0; i < COUNT_OF(NETWORK_RATIOS); i++) {
            interval_widths shape = {{1, exp2(step / 4.0), NETWORK_RATIOS[i]}};
            interval_widths widths = scaled_to_cover(list, shape);
            double total = interval_score(list, widths);
            if (total < best_score) {
                best_score = total;
                best = widths;
            }
        }
    }
    return best;
}

score *held_out_score(const held_out_list *list, interval_widths widths)
{
    score *scores = score_create();
    for (const held_out *item = list->items; item < list->items + list->count; item++) {
        double ratio = 1 + width_at(item, widths);
        model_prediction prediction = MODEL_PREDICTION_INIT;
        prediction.time_s = item->time_s;
        prediction.low_s = fmax(item->time_s / ratio, item->line_s);
        prediction.high_s = item->time_s * ratio;
        score_add(scores, &item->timing, &prediction);
    }
    return scores;
}
