#include "fit/selection.h"

#include "fit/least_squares.h"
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

/* How far freeing a constant must lower the cost: a penalty like BIC's, or a share of the whole. */
static double min_gain(const fit_problem *problem)
{
    double timings = (double)problem->blocks->samples.count;
    return fmax(1 + log(timings), MIN_GAIN_PER_TIMING * timings);
}

scatter selection_scatter(const fit_problem *problem)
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
    scatter spread = selection_scatter(problem);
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

/* The sweep operator of stepwise regression. Afterwards the pivot's diagonal is minus its variance,
 * and the other entries are conditional on the pivot being refitted. Sweeping again undoes that. */
static void sweep_on(normal_equations *equations, size_t pivot)
{
    gsl_matrix *matrix = equations->hessian;
    double *gradient = equations->gradient->data;
    double *pivot_row = gsl_matrix_ptr(matrix, pivot, 0);
    double diagonal = pivot_row[pivot];
    for (size_t i = 0; i < equations->count; i++) {
        double *row = gsl_matrix_ptr(matrix, i, 0);
        double factor = row[pivot] / diagonal;
        for (size_t j = 0; i != pivot && j < equations->count; j++)
            row[j] -= factor * pivot_row[j];
        if (i != pivot) {
            gradient[i] -= factor * gradient[pivot];
            row[pivot] = factor;
        }
    }
    for (size_t j = 0; j < equations->count; j++)
        pivot_row[j] /= diagonal;
    gradient[pivot] /= diagonal;
    pivot_row[pivot] = -1 / diagonal;
}

static void sweep_free_constants(normal_equations *equations, const fit_problem *problem)
{
    for (size_t i = 0; i < equations->count; i++)
        if (problem->constants[equations->constants[i]].is_free)
            sweep_on(equations, i);
}

static void fit_free_constants(fit_problem *problem)
{
    scatter spread = scatter_to_weigh(problem);
    double timings = (double)problem->blocks->samples.count;
    weigh(problem, spread, 1, fmax(1, PRIOR_WEIGHT_PER_TIMING * timings * spread.correlation));
    if (problem_has_free_constant(problem))
        least_squares_solve(problem, TOLERANCE);
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        which->coordinate = log(constant_value(which, which->coordinate));
    }
}

/* What the cost would rise by if a free constant went back to its prior and the rest followed. */
static double loss_of_holding(const normal_equations *swept, const constant *which, size_t position)
{
    double moved = which->coordinate - which->prior;
    return moved * moved / (-2 * gsl_matrix_get(swept->hessian, position, position));
}

/* The position of the free constant that lowers the cost least; swept->count if all are needed. */
static size_t least_needed(const fit_problem *problem, const normal_equations *swept)
{
    size_t weakest = swept->count;
    double least_loss = min_gain(problem);
    for (size_t i = 0; i < swept->count; i++) {
        const constant *which = &problem->constants[swept->constants[i]];
        if (which->is_free && loss_of_holding(swept, which, i) < least_loss) {
            least_loss = loss_of_holding(swept, which, i);
            weakest = i;
        }
    }
    return weakest;
}

/* Holds a constant at its prior, and moves the other free ones to make up for it. */
static void hold(fit_problem *problem, normal_equations *swept, size_t position)
{
    constant *held = &problem->constants[swept->constants[position]];
    double per_covariance =
        (held->prior - held->coordinate) / gsl_matrix_get(swept->hessian, position, position);
    held->is_free = false;
    held->coordinate = held->prior;
    for (size_t i = 0; i < swept->count; i++) {
        constant *other = &problem->constants[swept->constants[i]];
        if (other->is_free)
            other->coordinate += per_covariance * gsl_matrix_get(swept->hessian, i, position);
    }
    sweep_on(swept, position);
}

/* Holds unneeded constants, up to `share` of the free ones. Returns how many. */
static size_t hold_unneeded(fit_problem *problem, double share)
{
    normal_equations swept = normal_equations_create(problem, false);
    normal_equations_fill(&swept, problem, -DIFFERENCE_STEP); /* downward: an efficiency may be 1 */
    sweep_free_constants(&swept, problem);
    size_t held = 0;
    for (; held == 0 || (double)held < share * (double)swept.count; held++) {
        size_t weakest = least_needed(problem, &swept);
        if (weakest == swept.count)
            break;
        hold(problem, &swept, weakest);
    }
    normal_equations_free(&swept);
    return held;
}

/* The linearisation is only local, and another algorithm may take over on the way back to a prior.
 * So this eliminates in rounds, and undoes a round that spoils the fit. */
static void hold_all_unneeded(fit_problem *problem)
{
    size_t bytes = problem->constant_count * sizeof(constant);
    constant *before = allocate(1, bytes);
    double max_residual = MAX_RESIDUAL_GROWTH * selection_scatter(problem).median_residual;
    for (double share = MAX_HELD_AT_ONCE; problem_has_free_constant(problem);) {
        fit_loss loss = problem->loss;
        memcpy(before, problem->constants, bytes);
        size_t held = hold_unneeded(problem, share);
        if (held == 0)
            break;
        fit_free_constants(problem);
        if (selection_scatter(problem).median_residual <= max_residual)
            continue;
        memcpy(problem->constants, before, bytes);
        weigh(problem, scatter_to_weigh(problem), 1, loss.prior_weight);
        if (held == 1)
            break;
        share /= 2;
    }
    free(before);
}

static double cost_of(const fit_problem *problem)
{
    model_system *system = block_derive(problem, problem->blocks, NULL);
    double cost = samples_cost(&problem->loss, system, problem->blocks->samples);
    model_system_close(system);
    return cost + priors_cost(problem);
}

/* Holds the constants whose names differ from `name` only in the last word. */
static void hold_section(fit_problem *problem, const char *name)
{
    size_t length = (size_t)(strrchr(name, '.') + 1 - name);
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        if (strncmp(which->name, name, length) == 0 && !strchr(which->name + length, '.')) {
            which->is_free = false;
            which->coordinate = which->prior;
        }
    }
}

/* The constants of one algorithm can settle where they make up for each other. Each then looks
 * needed, and only taking them all back at once shows that none is. */
static void hold_unneeded_sections(fit_problem *problem)
{
    double cost = cost_of(problem);
    for (size_t i = 0; i < problem->constant_count; i++) {
        if (!problem->constants[i].is_free)
            continue;
        fit_problem trial = problem_copy_constants(problem);
        hold_section(&trial, problem->constants[i].name);
        if (cost_of(&trial) < cost + min_gain(problem)) {
            hold_section(problem, problem->constants[i].name);
            fit_free_constants(problem);
            cost = cost_of(problem);
        }
        free(trial.constants);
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

normal_equations selection_information(fit_problem *problem)
{
    scatter spread = scatter_to_weigh(problem);
    weigh(problem, spread, (1 - spread.correlation) / (1 + spread.correlation), 1);
    normal_equations equations = normal_equations_create(problem, true);
    normal_equations_fill(&equations, problem, -DIFFERENCE_STEP);
    return equations;
}

double *selection_uncertainties(const fit_problem *problem, const normal_equations *information)
{
    normal_equations swept = normal_equations_create(problem, true);
    gsl_matrix_memcpy(swept.hessian, information->hessian);
    sweep_free_constants(&swept, problem);
    double *deviations = allocate(swept.count, sizeof *deviations);
    for (size_t i = 0; i < swept.count; i++) {
        double diagonal = gsl_matrix_get(swept.hessian, i, i);
        deviations[i] = sqrt(problem->constants[i].is_free ? -diagonal : 1 / diagonal);
    }
    normal_equations_free(&swept);
    return deviations;
}
