#include "fit/losses.h"

#include "fit/least_squares.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* In the logarithm of the value. A fault can cost any factor. */
static const double LOSS_PRIOR_WIDTH = 4;

/* The cost is close to the sum of the absolute residuals. */
static const double SOFTNESS = 0.02;
static const double PRIOR_WEIGHT_PER_TIMING = 0.1;
static const double TOLERANCE = 0.01;

/* A constant is a loss if it changes the timings that depend on it by this many times the residual
 * that is left in them. */
static const double MIN_EFFECT_PER_RESIDUAL = 2;

/* Healthy groups of one cluster depart from the model's latency by up to this factor, each in its
 * own way. Their bandwidths agree closely. */
static const double MAX_USUAL_LATENCY_FACTOR = 2;

bool is_common_cost(const char *name)
{
    return strcmp(name, "library.launch") == 0 || strcmp(name, "library.link_efficiency") == 0 ||
           ends_with(name, ".link.transport.efficiency") || ends_with(name, ".link.transport.step");
}

static void fit_common_costs(fit_problem *problem)
{
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        which->is_free = is_common_cost(which->name) && !which->is_locked;
        which->prior_width = LOSS_PRIOR_WIDTH;
    }
    sample_span samples = problem->blocks->samples;
    for (size_t i = 0; i < samples.count; i++)
        samples.items[i].weight = 1;
    problem->loss = (fit_loss){.softness = SOFTNESS,
                               .prior_weight = PRIOR_WEIGHT_PER_TIMING * (double)samples.count};
    if (problem_has_free_constant(problem)) {
        least_squares_jump(problem); /* a link that limits nothing yet has no gradient */
        least_squares_solve(problem, TOLERANCE);
    }
}

/* Compares the fit with and without a constant's move. Each timing counts by how much the move
 * changes it, so that the many which do not depend on the constant hide nothing. */
static bool is_loss(fit_problem *problem, constant *which)
{
    model_system *with = block_derive(problem, problem->blocks, NULL);
    which->is_free = false;
    model_system *without = block_derive(problem, problem->blocks, NULL);
    which->is_free = true;
    sample_span samples = problem->blocks->samples;
    double weights = 0;
    double effects = 0;
    double residuals = 0;
    for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
        double residual = sample_residual(with, item);
        double effect = fabs(sample_residual(without, item) - residual);
        weights += effect;
        effects += effect * effect;
        residuals += effect * fmax(fabs(residual), SOFTNESS);
    }
    model_system_close(with);
    model_system_close(without);
    bool is_latency = strcmp(which->unit, "s") == 0;
    return effects > MIN_EFFECT_PER_RESIDUAL * residuals &&
           (!is_latency || effects > log(MAX_USUAL_LATENCY_FACTOR) * weights);
}

double losses_fit(fit_problem *problem)
{
    fit_problem trial = problem_copy_constants(problem);
    fit_common_costs(&trial);
    double residual = problem_mean_residual(&trial);
    for (size_t i = 0; i < trial.constant_count; i++) {
        constant *which = &trial.constants[i];
        constant *kept = &problem->constants[i];
        kept->coordinate = which->coordinate;
        kept->is_loss = which->is_free && is_loss(&trial, which);
        if (kept->is_loss)
            kept->prior_width = LOSS_PRIOR_WIDTH;
    }
    free(trial.constants);
    return residual;
}
