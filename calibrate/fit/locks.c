#include "fit/locks.h"

#include "fit/least_squares.h"
#include "measure/check/verdict.h"
#include "measure/support/allocate.h"

#include <stdlib.h>

enum {
    TRIAL_SIZES = 12 /* from 8 B, in steps of eight */
};

/* As if a constant set a third of one timing, or a seventh of five. */
static const double MIN_SQUARED_SENSITIVITY = 0.1;

/* For each constant, the sum over the samples of (d log time / d log constant)^2, with the
 * constants where they now are. The caller frees the array. */
static double *squared_sensitivities(const fit_problem *problem, sample_span samples)
{
    /* With so soft a loss, and weights to match, the residuals do not change the rows' weights. */
    const double softness = 1e4;
    fit_block block = *problem->blocks;
    block.samples = samples;
    for (size_t i = 0; i < samples.count; i++)
        samples.items[i].weight = softness;
    fit_problem trial = problem_copy_constants(problem);
    trial.blocks = &block;
    trial.loss = (fit_loss){.softness = softness};
    for (size_t i = 0; i < trial.constant_count; i++)
        trial.constants[i].is_free = true;
    normal_equations equations = normal_equations_create(&trial, true);
    normal_equations_fill(&equations, &trial, -DIFFERENCE_STEP);
    double *sums = allocate(equations.count, sizeof *sums);
    for (size_t i = 0; i < equations.count; i++)
        sums[i] = gsl_matrix_get(equations.hessian, i, i);
    normal_equations_free(&equations);
    free(trial.constants);
    return sums;
}

static bool all_cross_network(sample_span samples)
{
    for (size_t i = 0; i < samples.count; i++)
        if (!samples.items[i].crosses_network)
            return false;
    return true;
}

/* They are found by trying every operation and size. */
void lock_constants_of_one_node(fit_problem *problem)
{
    if (!all_cross_network(problem->blocks->samples))
        return;
    size_t count = 0;
    for (int op = 0; model_word(MODEL_WORDS_OP, op); op++)
        count += (size_t)TRIAL_SIZES * 2; /* on two ranks, and on a full node */
    sample *trials = allocate(count, sizeof *trials);
    int per_node = (int)parameter_named(problem->blocks->system, "per_node").value;
    for (size_t i = 0; i < count; i++) {
        model_query query = {sizeof query, (model_op)(i / 2 / TRIAL_SIZES), i % 2 ? per_node : 2,
                             .bytes = INT64_C(8) << 3 * (i / 2 % TRIAL_SIZES), .nodes = 1};
        trials[i] = (sample){.timing = {.query = query, .time_s = 1}};
    }
    double *sums = squared_sensitivities(problem, (sample_span){trials, count});
    for (size_t i = 0; i < problem->constant_count; i++)
        problem->constants[i].is_locked = sums[i] > 0;
    free(sums);
    free(trials);
}

/* One that no timing depends on stays free, since its algorithm may yet become the cheapest. */
void lock_faint_constants(fit_problem *problem)
{
    double *sums = squared_sensitivities(problem, problem->blocks->samples);
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        if (!which->is_loss && sums[i] > 0 && sums[i] < MIN_SQUARED_SENSITIVITY) {
            which->is_locked = true;
            which->coordinate = which->prior;
        }
    }
    free(sums);
}

/* The losses count, since a very slow link reaches its bandwidth at small sizes. */
static bool any_shows_bandwidth(const fit_problem *problem)
{
    fit_problem trial = problem_copy_constants(problem);
    for (size_t i = 0; i < trial.constant_count; i++)
        trial.constants[i].is_free = trial.constants[i].is_loss;
    model_system *with_losses = must_have(block_derive(&trial, problem->blocks, NULL));
    sample_span samples = problem->blocks->samples;
    bool shows = false;
    for (size_t i = 0; i < samples.count && !shows; i++)
        shows = shows_bandwidth(with_losses, &samples.items[i]);
    model_system_close(with_losses);
    free(trial.constants);
    return shows;
}

void lock_untested_bandwidth(fit_problem *problem)
{
    if (any_shows_bandwidth(problem))
        return;
    sample_span samples = problem->blocks->samples;
    sample *largest = allocate(samples.count, sizeof *largest);
    for (size_t i = 0; i < samples.count; i++) {
        largest[i] = samples.items[i];
        largest[i].timing.query.bytes = MODEL_MAX_BYTES;
    }
    double *sums = squared_sensitivities(problem, (sample_span){largest, samples.count});
    for (size_t i = 0; i < problem->constant_count; i++) {
        constant *which = &problem->constants[i];
        if (sums[i] > MIN_SQUARED_SENSITIVITY) {
            which->is_loss = false;
            which->is_locked = true;
            which->coordinate = which->prior;
        }
    }
    free(sums);
    free(largest);
}
