#include "fit/interval_fit.h"

#include "measure/support/allocate.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multimin.h>
#include <math.h>
#include <stdlib.h>

static const double COVERAGE = 0.8;

/* Where each search starts, and the least that it may reach. No cluster repeats itself to within
 * less than 1%, whatever one sweep suggests. */
static const struct {
    double start;
    double least;
} limits[WIDTH_COUNT] = {[WIDTH_LATENCY] = {0.1, 0.01},     [WIDTH_TRANSFER] = {0.1, 0.01},
                         [WIDTH_NETWORK] = {0.05, 0.001},   [WIDTH_LOW] = {1, 0.25},
                         [WIDTH_NETWORK_LOW] = {0.5, 0.01}, [WIDTH_REACH] = {4, 2},
                         [WIDTH_EXTRAPOLATED] = {1.5, 1},   [WIDTH_SPECIFICATION] = {2.5, 1}};
static const double MOST_OF_ANY = 1000;
static const double TOLERANCE_OCTAVES = 0.04;

enum {
    BISECTIONS = 10,
    MAX_SEARCH_STEPS = 400
};

typedef struct interval_search {
    const held_out_list *unseen;
    const held_out_list *seen;
    interval_widths prior;
} interval_search;

/* The factor by which a timing lies outside its interval; at most 1 within it. */
static double factor_outside(const held_out *item, const model_prediction *predicted)
{
    return fmax(predicted->low_s / item->timing.time_s, item->timing.time_s / predicted->high_s);
}

/* Winkler's interval score in log time: the width, plus a penalty for each timing outside. */
static double total_score(const held_out_list *list, interval_widths widths)
{
    model_prediction *predictions = held_out_predict(list, widths);
    double total = 0;
    for (size_t i = 0; i < list->count; i++) {
        double outside = fmax(factor_outside(&list->items[i], &predictions[i]), 1);
        total +=
            log(predictions[i].high_s / predictions[i].low_s) + 2 * log(outside) / (1 - COVERAGE);
    }
    free(predictions);
    return total;
}

/* The share of the timings at one evidence level that the interval holds; NaN if there are none. */
static double coverage(const held_out_list *list, interval_widths widths, model_evidence level)
{
    model_prediction *predictions = held_out_predict(list, widths);
    double timings = 0;
    double inside = 0;
    for (size_t i = 0; i < list->count; i++) {
        timings += predictions[i].evidence == level;
        inside += predictions[i].evidence == level &&
                  factor_outside(&list->items[i], &predictions[i]) <= 1;
    }
    free(predictions);
    return timings > 0 ? inside / timings : NAN;
}

static interval_widths moved(interval_widths widths, int width, double octaves)
{
    if (widths.of[width] > 0)
        widths.of[width] =
            fmin(fmax(widths.of[width] * exp2(octaves), limits[width].least), MOST_OF_ANY);
    return widths;
}

static interval_widths widened(interval_widths widths, model_evidence level, double octaves)
{
    if (level == MODEL_EVIDENCE_SPECIFICATION)
        return moved(widths, WIDTH_SPECIFICATION, octaves);
    if (level == MODEL_EVIDENCE_EXTRAPOLATED)
        return moved(widths, WIDTH_EXTRAPOLATED, octaves);
    for (int width = WIDTH_LATENCY; width <= WIDTH_NETWORK; width++)
        widths = moved(widths, width, octaves);
    return widths;
}

/* Scales one level's interval, by up to `most_octaves` either way, until it holds 80% of that
 * level's timings in each list. */
static interval_widths scaled_to_cover(const interval_search *search, interval_widths widths,
                                       model_evidence level, double most_octaves)
{
    double too_narrow = -most_octaves;
    double enough = most_octaves;
    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (too_narrow + enough) / 2;
        interval_widths trial = widened(widths, level, middle);
        double least =
            fmin(coverage(search->unseen, trial, level), coverage(search->seen, trial, level));
        if (isnan(least))
            return widths;
        *(least >= COVERAGE ? &enough : &too_narrow) = middle;
    }
    return widened(widths, level, enough);
}

static interval_widths widths_at(const interval_search *search, const gsl_vector *octaves)
{
    interval_widths widths = search->prior;
    for (int width = 0; width < WIDTH_COUNT; width++)
        widths = moved(widths, width, gsl_vector_get(octaves, (size_t)width));
    return widths;
}

/* The score is a quantile loss, so n log(score) is a negative log likelihood. A log-normal prior of
 * one octave holds each parameter that few timings bear on near where it started. */
static double cost_at(const gsl_vector *octaves, void *context)
{
    const interval_search *search = context;
    interval_widths widths = widths_at(search, octaves);
    double loss = total_score(search->unseen, widths) + total_score(search->seen, widths);
    return (double)search->unseen->count * log(loss) + pow(gsl_blas_dnrm2(octaves), 2) / 2;
}

/* By Nelder and Mead's simplex, since the score has no derivative where a timing crosses an end. */
static interval_widths with_best_score(interval_search search)
{
    gsl_multimin_function cost = {cost_at, WIDTH_COUNT, &search};
    gsl_vector *start = must_have(gsl_vector_calloc(WIDTH_COUNT));
    gsl_vector *steps = must_have(gsl_vector_alloc(WIDTH_COUNT));
    gsl_vector_set_all(steps, 1);
    gsl_multimin_fminimizer *solver =
        must_have(gsl_multimin_fminimizer_alloc(gsl_multimin_fminimizer_nmsimplex2, WIDTH_COUNT));
    gsl_multimin_fminimizer_set(solver, &cost, start, steps);
    for (int step = 0; step < MAX_SEARCH_STEPS; step++)
        if (gsl_multimin_fminimizer_iterate(solver) != GSL_SUCCESS ||
            gsl_multimin_fminimizer_size(solver) < TOLERANCE_OCTAVES)
            break;
    interval_widths best = widths_at(&search, gsl_multimin_fminimizer_x(solver));
    gsl_multimin_fminimizer_free(solver);
    gsl_vector_free(steps);
    gsl_vector_free(start);
    return best;
}

interval_widths interval_fit(const held_out_list *unseen, const held_out_list *seen,
                             unsigned fitted)
{
    interval_search search = {unseen, seen, {{0}}};
    if (unseen->count == 0)
        return search.prior;
    for (int width = 0; width < WIDTH_COUNT; width++)
        search.prior.of[width] = fitted >> width & 1U ? limits[width].start : 0;
    search.prior = scaled_to_cover(&search, search.prior, MODEL_EVIDENCE_MEASURED, 6);
    interval_widths widths = with_best_score(search);
    for (int level = MODEL_EVIDENCE_MEASURED; level >= MODEL_EVIDENCE_SPECIFICATION; level--)
        widths = scaled_to_cover(&search, widths, (model_evidence)level, 2);
    if (widths.of[WIDTH_SPECIFICATION] > 0)
        widths.of[WIDTH_SPECIFICATION] =
            fmax(widths.of[WIDTH_SPECIFICATION], widths.of[WIDTH_EXTRAPOLATED]);
    return widths;
}
