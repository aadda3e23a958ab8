#include "fit/shrinkage.h"

#include "fit/least_squares.h"
#include "fit/selection.h"
#include "measure/support/allocate.h"

#include <math.h>
#include <stdlib.h>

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

static const double TOLERANCE = 4e-3;

static bool leaves_only_noise(const fit_problem *problem)
{
    double free_count = 0;
    for (size_t i = 0; i < problem->constant_count; i++)
        free_count += problem->constants[i].is_free;
    double timings = (double)problem->blocks->samples.count;
    if (problem_mean_residual(problem) < MAX_EXACT_RESIDUAL)
        return timings >= MIN_EXACT_TIMINGS_PER_CONSTANT * free_count;
    return selection_scatter(problem).correlation < MAX_NOISE_CORRELATION &&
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

/* The other constants stay where they are. */
static void refit_losses(fit_problem *problem)
{
    model_system *shrunk = must_have(block_derive(problem, problem->blocks, NULL));
    fit_block block = *problem->blocks;
    block.system = shrunk;
    fit_problem losses = problem_copy_constants(problem);
    losses.blocks = &block;
    for (size_t i = 0; i < losses.constant_count; i++)
        losses.constants[i].is_free &= losses.constants[i].is_loss;
    if (problem_has_free_constant(&losses))
        least_squares_solve(&losses, TOLERANCE);
    for (size_t i = 0; i < losses.constant_count; i++)
        problem->constants[i].coordinate = losses.constants[i].coordinate;
    free(losses.constants);
    model_system_close(shrunk);
}

bool shrinkage_apply(fit_problem *problem)
{
    if (leaves_only_noise(problem))
        return false;
    double share = kept_share(problem->blocks->samples);
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        if (!which->is_loss)
            which->coordinate = which->prior + share * (which->coordinate - which->prior);
    }
    refit_losses(problem);
    return true;
}
