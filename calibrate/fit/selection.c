#include "fit/selection.h"

#include "fit/information.h"
#include "measure/support/allocate.h"
#include "measure/support/median.h"

#include <gsl/gsl_statistics.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double TOLERANCE = 4e-3;
static const double MIN_MEDIAN_RESIDUAL = 0.01;
static const double MAX_CORRELATION = 0.9;

/* One round of elimination holds at most this share of the free constants, and is undone if the
 * median residual grows by more than this factor. */
static const double MAX_HELD_AT_ONCE = 0.5;
static const double MAX_RESIDUAL_GROWTH = 2;

/* Noise averages out over many timings, but the model's own errors do not. So where the residuals
 * are correlated, the priors' weight grows with the number of timings. */
static const double PRIOR_WEIGHT_PER_TIMING = 0.04;

static const double MIN_GAIN_PER_TIMING = 0.005;

enum {
    MAX_NODE_OCTAVES = 32,
    FULL_SWEEP_TIMINGS = 30
};

/* The variance of a constant between the node counts of one cluster, over that between clusters.
 * With n node counts, a random-effects model keeps n / (n + ratio) of a move. Groups within one
 * node have algorithms and costs of their own, so they say least about the rest. */
static const double VARIANCE_RATIO = 1;
static const double ONE_NODE_VARIANCE_RATIO = 9;

/* A fit is exact below this mean residual. Above it, the residuals are noise if neighbouring sizes
 * hardly agree. Neither counts if there are few timings for each constant. */
static const double MAX_EXACT_RESIDUAL = 0.005;
static const double MAX_NOISE_CORRELATION = 0.25;
static const double MIN_EXACT_TIMINGS_PER_CONSTANT = 5;
static const double MIN_NOISY_TIMINGS_PER_CONSTANT = 10;

/* How the timings scatter about the fit. */
typedef struct scatter {
    double median_residual; /* of |log(measured / predicted)| */
    double correlation; /* of neighbouring sizes: 0 for noise, near 1 for the model's own errors */
} scatter;

/* How far freeing a constant must lower the cost: a penalty like BIC's, or a share of the whole. */
static double min_gain(const fit_problem *problem)
{
    double timings = (double)problem->blocks->samples.count;
    return fmax(1 + log(timings), MIN_GAIN_PER_TIMING * timings);
}

static scatter scatter_of(const fit_problem *problem)
{
    sample_span samples = problem->blocks->samples;
    model_system *system = block_derive(problem, problem->blocks, NULL);
    double *residuals = allocate(samples.count, sizeof *residuals);
    double *magnitudes = allocate(samples.count, sizeof *magnitudes);
    for (size_t i = 0; i < samples.count; i++) {
        residuals[i] = sample_residual(system, &samples.items[i]);
        magnitudes[i] = fabs(residuals[i]);
    }
    double typical = fmax(median(magnitudes, samples.count), MIN_MEDIAN_RESIDUAL);
    for (size_t i = 0; i < samples.count; i++)
        residuals[i] = tanh(residuals[i] / (2 * typical)); /* so that outliers do not decide */
    double correlation = gsl_stats_lag1_autocorrelation_m(residuals, 1, samples.count, 0);
    free(residuals);
    free(magnitudes);
    model_system_close(system);
    return (scatter){typical, fmin(fmax(correlation, 0), MAX_CORRELATION)};
}

/* For the weights, residuals that are mostly too small to matter count as noise. */
static scatter scatter_to_weigh(const fit_problem *problem)
{
    scatter spread = scatter_of(problem);
    if (spread.median_residual <= MIN_MEDIAN_RESIDUAL)
        spread.correlation = 0;
    return spread;
}

/* Sets the loss and the weights so that the cost is a negative log-likelihood, in which a timing
 * counts as `share` of an independent one. The more the residuals are the model's own errors, the
 * more the largest groups count, since predictions extrapolate from those. */
static void weigh(fit_problem *problem, scatter spread, double share, double prior_weight)
{
    sample_span samples = problem->blocks->samples;
    problem->loss = (fit_loss){.softness = spread.median_residual, .prior_weight = prior_weight};
    double total = 0;
    for (sample *item = samples.items; item < samples.items + samples.count; item++) {
        item->weight = pow(item->timing.query.ranks, spread.correlation);
        total += item->weight;
    }
    for (size_t i = 0; i < samples.count; i++)
        samples.items[i].weight *= share * (double)samples.count / (total * spread.median_residual);
}

static void fit_free_constants(fit_problem *problem)
{
    scatter spread = scatter_to_weigh(problem);
    double timings = (double)problem->blocks->samples.count;
    weigh(problem, spread, 1, fmax(1, PRIOR_WEIGHT_PER_TIMING * timings * spread.correlation));
    least_squares_solve(problem, TOLERANCE);
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        which->coordinate = log(constant_value(which, which->coordinate)); /* within its limits */
    }
}

/* The sweep operator of stepwise regression. Afterwards the pivot's diagonal is minus its variance,
 * and the other entries are conditional on the pivot being refitted. Sweeping again undoes that. */
static void sweep_on(gsl_matrix *matrix, size_t pivot)
{
    double *pivot_row = gsl_matrix_ptr(matrix, pivot, 0);
    double diagonal = pivot_row[pivot];
    for (size_t i = 0; i < matrix->size1; i++) {
        double *row = gsl_matrix_ptr(matrix, i, 0);
        if (i == pivot || row[pivot] == 0)
            continue;
        double factor = row[pivot] / diagonal;
        for (size_t j = 0; j < matrix->size2; j++)
            row[j] -= factor * pivot_row[j];
        row[pivot] = factor;
    }
    for (size_t j = 0; j < matrix->size2; j++)
        pivot_row[j] /= diagonal;
    pivot_row[pivot] = -1 / diagonal;
}

static void sweep_free_constants(gsl_matrix *hessian, const fit_problem *problem)
{
    for (size_t i = 0; i < problem->constant_count; i++)
        if (problem->constants[i].is_free)
            sweep_on(hessian, i);
}

/* The free constant whose return to its prior would raise the cost least, if the rest followed it.
 * NO_CONSTANT if all are needed. */
static size_t least_needed(const fit_problem *problem, const gsl_matrix *swept)
{
    size_t weakest = NO_CONSTANT;
    double least_rise = min_gain(problem);
    for (size_t i = 0; i < problem->constant_count; i++) {
        const constant *which = &problem->constants[i];
        double rise = pow(which->coordinate - which->prior, 2) / (-2 * gsl_matrix_get(swept, i, i));
        if (which->is_free && rise < least_rise) {
            least_rise = rise;
            weakest = i;
        }
    }
    return weakest;
}

/* Holds a constant at its prior, and moves the other free ones to make up for it. */
static void hold(fit_problem *problem, gsl_matrix *swept, size_t index)
{
    constant *held = &problem->constants[index];
    double per_covariance = (held->prior - held->coordinate) / gsl_matrix_get(swept, index, index);
    constant_hold(held);
    for (size_t i = 0; i < problem->constant_count; i++)
        if (problem->constants[i].is_free)
            problem->constants[i].coordinate += per_covariance * gsl_matrix_get(swept, i, index);
    sweep_on(swept, index);
}

/* Holds unneeded constants, up to `share` of the free ones. Returns how many. */
static size_t hold_unneeded(fit_problem *problem, double share)
{
    gsl_matrix *swept = least_squares_hessian(problem);
    sweep_free_constants(swept, problem);
    double most = share * (double)problem_free_count(problem);
    size_t held = 0;
    for (; (double)held < most && least_needed(problem, swept) != NO_CONSTANT; held++)
        hold(problem, swept, least_needed(problem, swept));
    gsl_matrix_free(swept);
    return held;
}

/* The linearisation is only local, and another algorithm may take over on the way back to a prior.
 * So this eliminates in rounds, and undoes a round that spoils the fit. */
static void hold_all_unneeded(fit_problem *problem)
{
    size_t bytes = problem->constant_count * sizeof(constant);
    constant *before = allocate(1, bytes);
    double max_residual = MAX_RESIDUAL_GROWTH * scatter_of(problem).median_residual;
    for (double share = MAX_HELD_AT_ONCE; problem_free_count(problem) > 0;) {
        fit_loss loss = problem->loss;
        memcpy(before, problem->constants, bytes);
        size_t held = hold_unneeded(problem, share);
        if (held == 0)
            break;
        fit_free_constants(problem);
        if (scatter_of(problem).median_residual <= max_residual)
            continue;
        memcpy(problem->constants, before, bytes);
        weigh(problem, scatter_to_weigh(problem), 1, loss.prior_weight);
        if (held == 1)
            break;
        share /= 2;
    }
    free(before);
}

/* Holds the constants whose names differ from `name` only in the last word. */
static void hold_section(fit_problem *problem, const char *name)
{
    size_t length = (size_t)(strrchr(name, '.') + 1 - name);
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        if (strncmp(which->name, name, length) == 0 && !strchr(which->name + length, '.'))
            constant_hold(which);
    }
}

/* The constants of one algorithm can settle where they make up for each other. Each then looks
 * needed, and only taking them all back at once shows that none is. */
static void hold_unneeded_sections(fit_problem *problem)
{
    double cost = least_squares_cost(problem);
    for (size_t i = 0; i < problem->constant_count; i++) {
        if (!problem->constants[i].is_free)
            continue;
        fit_problem trial = trial_of(problem);
        hold_section(&trial, problem->constants[i].name);
        if (least_squares_cost(&trial) < cost + min_gain(problem)) {
            hold_section(problem, problem->constants[i].name);
            fit_free_constants(problem);
            cost = least_squares_cost(problem);
        }
        trial_free(&trial);
    }
}

/* How strongly the priors count against one timing. */
static double prior_pull(const fit_problem *problem)
{
    return problem->loss.prior_weight * problem->loss.softness * problem->loss.softness;
}

/* Freeing them all first finds a better local minimum than adding them one at a time. */
void selection_fit(fit_problem *problem)
{
    if (problem->constant_count == 0)
        return;
    for (size_t i = 0; i < problem->constant_count; i++)
        problem->constants[i].is_free = !problem->constants[i].is_locked;
    fit_free_constants(problem);
    /* A better fit shows less scatter, which allows a better fit again. */
    for (double before = INFINITY; prior_pull(problem) < before / 2;) {
        before = prior_pull(problem);
        fit_free_constants(problem);
    }
    hold_all_unneeded(problem);
    hold_unneeded_sections(problem);
}

static bool leaves_only_noise(const fit_problem *problem)
{
    double free_count = (double)problem_free_count(problem);
    double timings = (double)problem->blocks->samples.count;
    if (problem_mean_residual(problem) < MAX_EXACT_RESIDUAL)
        return timings >= MIN_EXACT_TIMINGS_PER_CONSTANT * free_count;
    return scatter_of(problem).correlation < MAX_NOISE_CORRELATION &&
           timings >= MIN_NOISY_TIMINGS_PER_CONSTANT * free_count;
}

/* Node counts that round to the same power of two count once, and less if they have few timings. */
static double kept_share(sample_span samples)
{
    double timings[MAX_NODE_OCTAVES] = {0};
    for (size_t i = 0; i < samples.count; i++)
        timings[lround(log2(samples.items[i].nodes))]++;
    double counts = 0;
    for (int octave = 1; octave < MAX_NODE_OCTAVES; octave++)
        counts += fmin(timings[octave] / FULL_SWEEP_TIMINGS, 1);
    return counts > 0 ? counts / (counts + VARIANCE_RATIO) : 1 / (1 + ONE_NODE_VARIANCE_RATIO);
}

bool selection_shrink(fit_problem *problem)
{
    if (leaves_only_noise(problem))
        return false;
    double share = kept_share(problem->blocks->samples);
    fit_problem faults = trial_of(problem);
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        faults.constants[i].is_free &= which->is_fault;
        if (!which->is_fault)
            which->coordinate = which->prior + share * (which->coordinate - which->prior);
    }
    faults.blocks->system = must_have(block_derive(problem, problem->blocks, NULL));
    least_squares_solve(&faults, TOLERANCE);
    for (size_t i = 0; i < problem->constant_count; i++)
        if (problem->constants[i].is_fault)
            problem->constants[i].coordinate = faults.constants[i].coordinate;
    model_system_close(faults.blocks->system);
    trial_free(&faults);
    return true;
}

/* With these weights the Hessian is the Fisher information, in which timings whose residuals are
 * correlated count as fewer. */
void selection_set_uncertainties(fit_problem *problem, model_query *next_sweep)
{
    scatter spread = scatter_to_weigh(problem);
    weigh(problem, spread, (1 - spread.correlation) / (1 + spread.correlation), 1);
    gsl_matrix *information = information_of(problem, problem->blocks->samples, problem->loss);
    if (next_sweep)
        *next_sweep = advise_sweep(problem, information);
    sweep_free_constants(information, problem);
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        double diagonal = gsl_matrix_get(information, i, i);
        which->uncertainty = sqrt(which->is_free ? -diagonal : 1 / diagonal);
    }
    gsl_matrix_free(information);
}
