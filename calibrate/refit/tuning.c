#include "refit/tuning.h"

#include "fit/least_squares.h"
#include "fit/parallel.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "refit/rewrite.h"
#include "refit/sources.h"
#include "refit/stock_fit.h"
#include "refit/tuning_runs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A group of runs weighs 1. Whole groups are off together, so the priors count for more than they
 * do against collectives. */
static const fit_loss TUNING_LOSS = {.softness = 0.03, .skew = 0.4, .prior_weight = 0.016};
static const double TOLERANCE = 5e-4;

/* Benchmarks bound an efficiency much more closely than they do a cost of the software. */
static const double EFFICIENCY_WIDTH_SCALE = 0.5;

static const double COVERAGE = 0.8;

static bool may_move(const run_kind *kind, const char *name)
{
    for (int i = 0; i < MAX_TUNED_PREFIXES && kind->prefixes[i]; i++)
        if (starts_with(name, kind->prefixes[i]))
            return true;
    return false;
}

/* Whether any sample's time changes with the constant. The widths of intervals change none. */
static bool has_effect(const fit_problem *problem, const fit_block *block, const binding *bound)
{
    const constant *which = &problem->constants[bound->constant];
    model_override moved = {bound->name, NULL, constant_value(which, which->coordinate - 0.5)};
    model_system *system = system_must_derive(block->system, &moved, 1);
    size_t same = 0;
    const sample *items = block->samples.items;
    while (same < block->samples.count &&
           sample_time_s(system, &items[same]) == sample_time_s(block->system, &items[same]))
        same++;
    model_system_close(system);
    return same < block->samples.count;
}

static void add_blocks(database *stock, const run_kind *kind, sample_span all)
{
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && all.items[end].timing.system == all.items[first].timing.system)
            end++;
        const timed_run *run = all.items[first].context;
        fit_block *block = database_add_block(stock, system_must_derive(run->system, NULL, 0),
                                              (sample_span){all.items + first, end - first});
        size_t kept = 0;
        for (size_t i = 0; i < block->binding_count; i++)
            if (may_move(kind, block->bindings[i].name) &&
                has_effect(&stock->problem, block, &block->bindings[i]))
                block->bindings[kept++] = block->bindings[i];
        block->binding_count = kept;
    }
    fit_problem *problem = &stock->problem;
    problem->loss = TUNING_LOSS;
    for (size_t i = 0; i < problem->constant_count; i++)
        if (strstr(problem->constants[i].name, "efficiency"))
            problem->constants[i].prior_width *= EFFICIENCY_WIDTH_SCALE;
}

/* Fits to all but one fold, and records that fold's residuals. With `keeps`, the others' too. */
static void fit_without(fit_problem *problem, size_t fold, bool keeps)
{
    fit_problem training = problem_without_fold(problem, fold);
    least_squares_solve(&training, TOLERANCE);
    problem_free_fold(&training);
    for (const fit_block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        model_system *system = must_have(block_derive(problem, block, NULL));
        for (size_t i = 0; i < block->samples.count; i++) {
            const sample *item = &block->samples.items[i];
            timed_run *run = item->context;
            if (item->fold == fold)
                run->left_out = -sample_residual(system, item);
            if (keeps)
                run->fitted = -sample_residual(system, item);
        }
        model_system_close(system);
    }
}

/* Each fold starts from the priors, so that nothing learned from it helps to predict it. */
static void predict_fold(size_t fold, void *at_priors)
{
    fit_problem problem = problem_copy_constants(at_priors);
    fit_without(&problem, fold, false);
    free(problem.constants);
}

/* Sets each run's `reach`. With `per_error`, that is for an error parameter of 1. */
static void find_reaches(const fit_problem *problem, bool per_error)
{
    for (const fit_block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        model_system *system = must_have(block_derive(problem, block, NULL));
        for (size_t i = 0; i < block->samples.count; i++) {
            timed_run *run = block->samples.items[i].context;
            predicted_time predicted = {1, 1, NULL};
            model_error unused;
            run->time->predict(system, run->model, run->record, &predicted, &unused);
            run->reach = log(predicted.high_s / predicted.time_s);
            run->error_key = per_error ? predicted.error_key : NULL;
            if (run->error_key)
                run->reach /= parameter_named(system, run->error_key).value;
        }
        model_system_close(system);
    }
}

static bool has_error_key(const sample *item, const char *key)
{
    const timed_run *run = item->context;
    return run->error_key && strcmp(run->error_key, key) == 0;
}

/* The least value of an error parameter at which its runs' intervals cover enough of their weight.
 */
static double covering_error(sample_span all, const char *key)
{
    double low = 0;
    double high = 1;
    while (high - low > 1e-4) {
        double middle = (low + high) / 2;
        double surplus = 0;
        for (const sample *item = all.items; item < all.items + all.count; item++) {
            const timed_run *run = item->context;
            if (has_error_key(item, key))
                surplus += item->weight * ((fabs(run->left_out) <= middle * run->reach) - COVERAGE);
        }
        *(surplus < 0 ? &low : &high) = middle;
    }
    return high;
}

/* Gives an error parameter one value, in every file that a run takes it from. */
static void fit_error(database *stock, sample_span all, const char *key)
{
    double value = covering_error(all, key);
    for (const sample *item = all.items; item < all.items + all.count; item++) {
        timed_run *run = item->context;
        if (!has_error_key(item, key))
            continue;
        model_parameter parameter = parameter_named(run->system, key);
        size_t index = database_find_constant(stock, parameter.origin, parameter.origin_key);
        run->reach *= index == NO_CONSTANT ? parameter.value : value;
        run->error_key = NULL;
        if (index != NO_CONSTANT) {
            constant *which = &stock->problem.constants[index];
            which->coordinate = constant_coordinate(which, value);
            which->is_free = true;
        }
    }
}

static bool tune(database *stock, run_set *runs, const tuning_request *request, model_error *error)
{
    sample_span all = {runs->samples.items, runs->samples.count};
    size_t left_out = NO_FOLD;
    if (request->leave_out &&
        !sources_find(all, &runs->sources, request->leave_out, &left_out, error))
        return false;
    if ((request->leave_out || request->cross_validate) && runs->sources.count < 2)
        return error_set(error, "the runs have one source, so none can be left out");
    if (!database_select_constants(stock, request->only, error))
        return false;
    if (request->cross_validate)
        parallel_run(runs->sources.count, predict_fold, &stock->problem);
    fit_without(&stock->problem, left_out, true);
    find_reaches(&stock->problem, request->cross_validate);
    for (size_t i = 0; i < all.count; i++) {
        const timed_run *run = all.items[i].context;
        if (run->error_key)
            fit_error(stock, all, run->error_key);
    }
    return database_rewrite(
        stock, &(rewrite_request){.folder = request->output, .force = request->force}, error);
}

bool tune_on_runs(const run_kind *kind, const tuning_request *request, model_error *error)
{
    database stock;
    run_set runs = {0};
    bool ok = database_open_tuned(&stock, request->hwdb, error) &&
              run_set_read(&runs, kind, request->paths, error);
    if (ok)
        add_blocks(&stock, kind, (sample_span){runs.samples.items, runs.samples.count});
    ok = ok && tune(&stock, &runs, request, error);
    if (ok)
        run_set_print(&runs, request->format);
    database_close(&stock);
    run_set_clear(&runs);
    return ok;
}
