#include "fit/held_out.h"

#include "measure/support/allocate.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multimin.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MAX_HELPER_THREADS = 15,
    BISECTIONS = 10,
    MAX_SEARCH_STEPS = 400
};

const char *const width_keys[WIDTH_COUNT] = {[WIDTH_LATENCY] = "interval.latency",
                                             [WIDTH_TRANSFER] = "interval.transfer",
                                             [WIDTH_NETWORK] = "interval.network",
                                             [WIDTH_LOW] = "interval.low",
                                             [WIDTH_NETWORK_LOW] = "interval.network_low",
                                             [WIDTH_REACH] = "interval.reach",
                                             [WIDTH_EXTRAPOLATED] = "interval.extrapolated",
                                             [WIDTH_SPECIFICATION] = "interval.specification"};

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

held_out_list held_out_create(size_t count)
{
    return (held_out_list){allocate(count, sizeof(held_out)), count};
}

void held_out_free(held_out_list list)
{
    for (size_t i = 0; i < list.count; i++) {
        model_system_close(list.parts[i].system);
        free(list.parts[i].samples.items);
    }
    free(list.parts);
}

typedef struct job_queue {
    atomic_size_t next;
    size_t count;
    fold_job *job;
    void *context;
} job_queue;

static void *take_jobs(void *context)
{
    job_queue *queue = context;
    for (size_t index = queue->next++; index < queue->count; index = queue->next++)
        queue->job(index, queue->context);
    return NULL;
}

void for_each_fold(size_t fold_count, fold_job *job, void *context)
{
    job_queue queue = {.count = fold_count, .job = job, .context = context};
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    pthread_t helpers[MAX_HELPER_THREADS];
    size_t started = 0;
    while (started < MAX_HELPER_THREADS && (long)started + 1 < cores && started + 1 < fold_count &&
           pthread_create(&helpers[started], NULL, take_jobs, &queue) == 0)
        started++;
    take_jobs(&queue);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

static model_system *with_widths(const held_out *part, interval_widths widths)
{
    model_override overrides[WIDTH_COUNT];
    parameter_name names[WIDTH_COUNT];
    size_t count = 0;
    for (int width = 0; width < WIDTH_COUNT; width++) {
        names[width] =
            kernel_parameter_name(part->samples.items->timing.query.kernel, width_keys[width]);
        if (widths.of[width] > 0)
            overrides[count++] = (model_override){names[width].text, NULL, widths.of[width]};
    }
    return system_must_derive(part->system, overrides, count);
}

/* A link's timing, or one that waits for the host's launches, is not of one whole call. */
static model_prediction prediction_of(const model_system *system, const sample *item)
{
    model_prediction predicted = sample_prediction(system, item);
    if (sample_is_link(item) || item->min_time_s > 0) {
        double time_s = sample_time_s(system, item);
        predicted.low_s *= time_s / predicted.time_s;
        predicted.high_s *= time_s / predicted.time_s;
        predicted.time_s = time_s;
    }
    return predicted;
}

typedef struct interval_tally {
    double winkler_score; /* in log time: the widths, plus a penalty for each timing outside */
    double timings[MODEL_EVIDENCE_MEASURED + 1];
    double inside[MODEL_EVIDENCE_MEASURED + 1];
} interval_tally;

/* Predicts every timing with these widths, and also adds it to `scores` unless that is NULL. */
static interval_tally predict_all(held_out_list list, interval_widths widths, score *scores)
{
    interval_tally tally = {0};
    for (const held_out *part = list.parts; part < list.parts + list.count; part++) {
        model_system *system = part->samples.count > 0 ? with_widths(part, widths) : NULL;
        for (size_t i = 0; i < part->samples.count; i++) {
            const measurement *timing = &part->samples.items[i].timing;
            model_prediction predicted = prediction_of(system, &part->samples.items[i]);
            double outside =
                fmax(predicted.low_s / timing->time_s, timing->time_s / predicted.high_s);
            tally.winkler_score += log(predicted.high_s / predicted.low_s) +
                                   2 * log(fmax(outside, 1)) / (1 - INTERVAL_COVERAGE);
            tally.timings[predicted.evidence]++;
            tally.inside[predicted.evidence] += outside <= 1;
            if (scores)
                score_add(scores, timing, &predicted);
        }
        model_system_close(system);
    }
    return tally;
}

score *held_out_score(held_out_list list, interval_widths widths)
{
    score *scores = score_create();
    predict_all(list, widths, scores);
    return scores;
}

/* The share of the timings at one evidence level that the interval holds; NaN if there are none. */
static double coverage(held_out_list list, interval_widths widths, model_evidence level)
{
    interval_tally tally = predict_all(list, widths, NULL);
    return tally.timings[level] > 0 ? tally.inside[level] / tally.timings[level] : NAN;
}

typedef struct interval_search {
    held_out_list unseen;
    held_out_list seen;
    double unseen_timings;
    interval_widths prior;
} interval_search;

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
        *(least >= INTERVAL_COVERAGE ? &enough : &too_narrow) = middle;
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
    double loss = predict_all(search->unseen, widths, NULL).winkler_score +
                  predict_all(search->seen, widths, NULL).winkler_score;
    return search->unseen_timings * log(loss) + pow(gsl_blas_dnrm2(octaves), 2) / 2;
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

interval_widths interval_fit(held_out_list unseen, held_out_list seen, unsigned fitted)
{
    interval_search search = {unseen, seen, .unseen_timings = 0};
    for (size_t i = 0; i < unseen.count; i++)
        search.unseen_timings += (double)unseen.parts[i].samples.count;
    if (search.unseen_timings == 0)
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
