#include "refit/stock_fit.h"

#include "fit/least_squares.h"
#include "fit/parallel.h"
#include "measure/support/allocate.h"
#include "refit/stock_evidence.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Close to the mean of |predicted / measured - 1|, by which predictions are judged. That measure
 * itself, a skew of 1, rewards optimism. */
static const fit_loss STOCK_LOSS = {.softness = 0.05, .skew = 0.4, .prior_weight = 0.009};
static const double TOLERANCE = 2e-4;

/* A run's weights sum to 1, but to less for a shorter run than the first, and to more for a longer
 * one than the second. */
static const double SHORT_RUN_TIMINGS = 8;
static const double LONG_RUN_TIMINGS = 100;
static const double LARGE_SIZE_WEIGHT = 1.3;

void stock_weigh(sample_span samples)
{
    name_list runs = {0};
    double *timings = allocate(samples.count, sizeof *timings);
    for (size_t i = 0; i < samples.count; i++)
        timings[name_list_position(&runs, samples.items[i].timing.run)]++;
    for (sample *item = samples.items; item < samples.items + samples.count; item++) {
        double count = timings[name_list_position(&runs, item->timing.run)];
        item->weight = sqrt(fmax(count / LONG_RUN_TIMINGS, 1)) / fmax(count, SHORT_RUN_TIMINGS);
        if (!item->timing.query.kernel && size_band_of(item->timing.query.bytes) == BAND_LARGE)
            item->weight *= LARGE_SIZE_WEIGHT;
    }
    free(timings);
    name_list_clear(&runs);
}

static void add_predictions(held_out_list *list, const fit_problem *problem, size_t fold,
                            bool inside)
{
    for (size_t i = 0; list && i < problem->block_count; i++) {
        sample_span part = samples_of_fold(problem->blocks[i].samples, fold, inside);
        if (part.count > 0) {
            model_system *system = must_have(block_derive(problem, &problem->blocks[i], NULL));
            evidence_record evidence =
                part.items->timing.query.kernel
                    ? (evidence_record){.timings = stock_kernel_timings(problem, fold)}
                    : stock_evidence(problem, system, fold);
            held_out_add(list, system, &evidence, part);
            free(evidence.timings);
            model_system_close(system);
        }
        free(part.items);
    }
}

void stock_fit(fit_problem *problem, size_t left_out, held_out_list *seen, held_out_list *unseen)
{
    fit_problem training = problem_without_fold(problem, left_out);
    training.loss = STOCK_LOSS;
    least_squares_solve(&training, TOLERANCE);
    least_squares_jump(&training);
    least_squares_solve(&training, TOLERANCE);
    problem_free_fold(&training);
    add_predictions(seen, problem, left_out, false);
    add_predictions(unseen, problem, left_out, true);
}

typedef struct cross_validation {
    const fit_problem *problem;
    held_out_list *by_fold;
} cross_validation;

static bool has_fold(const fit_problem *problem, size_t fold)
{
    for (const fit_block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++)
        for (size_t i = 0; i < block->samples.count; i++)
            if (block->samples.items[i].fold == fold)
                return true;
    return false;
}

static void predict_fold(size_t fold, void *context)
{
    const cross_validation *self = context;
    if (!has_fold(self->problem, fold))
        return;
    fit_problem problem = *self->problem;
    size_t bytes = problem.constant_count * sizeof(constant);
    problem.constants = memcpy(allocate(1, bytes), self->problem->constants, bytes);
    stock_fit(&problem, fold, NULL, &self->by_fold[fold]);
    free(problem.constants);
}

held_out_list stock_cross_validate(const fit_problem *problem, size_t fold_count)
{
    cross_validation self = {problem, allocate(fold_count, sizeof(held_out_list))};
    parallel_run(fold_count, predict_fold, &self);
    held_out_list all = {0};
    for (size_t fold = 0; fold < fold_count; fold++)
        held_out_move(&all, &self.by_fold[fold]);
    free(self.by_fold);
    return all;
}
