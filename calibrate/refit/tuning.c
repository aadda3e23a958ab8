/* The refit to whole runs, which also sets the widths of their intervals. */
#include "refit/job.h"

#include "fit/held_out.h"
#include "measure/support/allocate.h"
#include "measure/support/median.h"
#include "measure/text/line_words.h"
#include "refit/rewrite.h"
#include "refit/timed_runs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Benchmarks bound an efficiency much more closely than they do a cost of the software. */
static const double EFFICIENCY_WIDTH_SCALE = 0.5;

static const table_column columns[] = {
    {"file", "file", STYLE_TEXT},
    {"time", "time", STYLE_TEXT},
    {"group", "group", STYLE_TEXT},
    {"runs", "runs", STYLE_NUMBER},
    {"mean_error_fraction", "mean\nerror", STYLE_PERCENT},
    {"left_out_error_fraction", "error\nleft out", STYLE_PERCENT},
    {"left_out_bias_fraction", "bias\nleft out", STYLE_SIGNED_PERCENT},
    {"coverage_fraction", "inside\ninterval", STYLE_PERCENT},
    {"median_high_over_low", "median\nhigh/low", STYLE_TWO_DECIMALS},
};

static timed_run *run_of(const sample *item)
{
    return item->context;
}

static int by_file_and_time(const void *left, const void *right)
{
    int order = strcmp(((const sample *)left)->timing.file, ((const sample *)right)->timing.file);
    return order ? order : strcmp(run_of(left)->time->name, run_of(right)->time->name);
}

static int by_group(const void *left, const void *right)
{
    int order = by_file_and_time(left, right);
    return order ? order
                 : strcmp(((const sample *)left)->timing.run, ((const sample *)right)->timing.run);
}

static int by_system(const void *first, const void *second)
{
    const sample *left = first;
    const sample *right = second;
    int order = strcmp(left->timing.system, right->timing.system);
    return order ? order : (left->order > right->order) - (left->order < right->order);
}

/* The samples from `first` on that compare as equal to it. */
static sample_span alike_from(sample_span all, size_t first,
                              int (*compare)(const void *, const void *))
{
    sample_span span = {all.items + first, 1};
    while (first + span.count < all.count && compare(span.items, span.items + span.count) == 0)
        span.count++;
    return span;
}

/* Each time of each group counts the same, however many runs the group has. */
static void weigh_groups(sample_span all)
{
    qsort(all.items, all.count, sizeof(sample), by_group);
    for (size_t next = 0; next < all.count;) {
        sample_span group = alike_from(all, next, by_group);
        for (size_t i = 0; i < group.count; i++)
            all.items[next++].weight = run_of(group.items)->time->weight / (double)group.count;
    }
}

static bool may_move(const refit_job *job, const char *name)
{
    if (job->steps.count > 0)
        return starts_with(name, "accelerator.training.") || starts_with(name, "frameworks.");
    return starts_with(name, "accelerator.serving.") || starts_with(name, "engines.");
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

static void choose_constants(fit_problem *problem, const refit_job *job)
{
    for (fit_block *block = problem->blocks; block < problem->blocks + problem->block_count;
         block++) {
        size_t kept = 0;
        for (size_t i = 0; i < block->binding_count; i++)
            if (may_move(job, block->bindings[i].name) &&
                has_effect(problem, block, &block->bindings[i]))
                block->bindings[kept++] = block->bindings[i];
        block->binding_count = kept;
    }
    for (size_t i = 0; i < problem->constant_count; i++)
        if (contains(problem->constants[i].name, "efficiency"))
            problem->constants[i].prior_width *= EFFICIENCY_WIDTH_SCALE;
}

/* Records the errors of the fold's runs or, for NO_FOLD, the final prediction of every run. */
static void record_predictions(const fit_problem *fitted, size_t fold, void *unused)
{
    (void)unused;
    for (size_t i = 0; i < fitted->block_count; i++) {
        sample_span samples = fitted->blocks[i].samples;
        model_system *system = must_have(block_derive(fitted, &fitted->blocks[i], NULL));
        for (const sample *item = samples.items; item < samples.items + samples.count; item++) {
            if (fold == NO_FOLD)
                run_of(item)->fitted = timed_run_predict(run_of(item), system, NULL);
            else if (item->fold == fold)
                run_of(item)->left_out = -sample_residual(system, item);
        }
        model_system_close(system);
    }
}

static bool has_error_key(const timed_run *run, const char *key)
{
    return run->fitted.error_key && strcmp(run->fitted.error_key, key) == 0;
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
            const timed_run *run = run_of(item);
            if (!has_error_key(run, key))
                continue;
            double spread = run->fitted.spread * middle / parameter_named(run->system, key).value;
            surplus += item->weight * ((fabs(run->left_out) <= spread) - INTERVAL_COVERAGE);
        }
        *(surplus < 0 ? &low : &high) = middle;
    }
    return high;
}

/* Gives an error parameter one value, in every file that a run takes it from. */
static void fit_error(database *stock, sample_span all, const char *key)
{
    double value = covering_error(all, key);
    for (size_t i = 0; i < all.count; i++) {
        timed_run *run = run_of(&all.items[i]);
        if (!has_error_key(run, key))
            continue;
        run->fitted.error_key = NULL; /* it is done */
        model_parameter before = parameter_named(run->system, key);
        size_t index = database_find_constant(stock, before.origin, before.origin_key);
        if (index != NO_CONSTANT) {
            database_set(stock, index, value);
            run->fitted.spread *= value / before.value;
        }
    }
}

static void add_summary(json_t *rows, sample_span span, const char *group)
{
    double weight = 0;
    double fitted = 0;
    double left_out = 0;
    double bias = 0;
    double covered = 0;
    double *ratios = allocate(span.count, sizeof *ratios);
    for (size_t i = 0; i < span.count; i++) {
        const timed_run *run = span.items[i].context;
        double share = span.items[i].weight;
        weight += share;
        fitted += share * fabs(run->fitted.time_s / span.items[i].timing.time_s - 1);
        left_out += share * fabs(expm1(run->left_out));
        bias += share * run->left_out;
        covered += share * (fabs(run->left_out) <= run->fitted.spread);
        ratios[i] = exp(2 * run->fitted.spread);
    }
    json_t *row = json_add_row(rows);
    json_put_text(row, "file", span.items->timing.file);
    json_put_text(row, "time", run_of(span.items)->time->name);
    json_put_text(row, "group", group);
    json_put_integer(row, "runs", (json_int_t)span.count);
    json_put_number(row, "mean_error_fraction", fitted / weight);
    if (!isnan(left_out)) {
        json_put_number(row, "left_out_error_fraction", left_out / weight);
        json_put_number(row, "left_out_bias_fraction", expm1(bias / weight));
        json_put_number(row, "coverage_fraction", covered / weight);
        json_put_number(row, "median_high_over_low", median(ratios, span.count));
    }
    free(ratios);
}

/* Each group's mean errors, and each file's mean over its groups. */
static void print_errors(const refit_job *job, sample_span all)
{
    qsort(all.items, all.count, sizeof(sample), by_group);
    for (size_t next = 0; next < all.count;) {
        sample_span file = alike_from(all, next, by_file_and_time);
        for (size_t end = next + file.count; next < end;) {
            sample_span group = alike_from(all, next, by_group);
            add_summary(job->rows, group, group.items->timing.run);
            next += group.count;
        }
        add_summary(job->rows, file, "all");
    }
    table_print_named(stdout, job->format, "errors", columns, COUNT_OF(columns), job->rows);
}

void refit_to_runs(refit_job *job)
{
    database stock = database_open(job->hwdb, MODEL_STANDING_TUNED, MODEL_KERNEL_LIBRARY);
    run_reader *readers[MAX_REPEATS] = {0};
    timed_runs_read(job, readers);
    sample_span all = {job->samples.items, job->samples.count};
    weigh_groups(all);
    qsort(all.items, all.count, sizeof(sample), by_system);
    sources_choose_left_out(job);
    database_add_systems(&stock, all);
    choose_constants(&stock.problem, job);
    database_fit(&stock, job, &job->only, record_predictions, NULL);
    record_predictions(&stock.problem, NO_FOLD, NULL);
    for (size_t i = 0; job->cross_validate && i < all.count; i++)
        if (run_of(&all.items[i])->fitted.error_key)
            fit_error(&stock, all, run_of(&all.items[i])->fitted.error_key);
    database_rewrite(&stock, job);
    print_errors(job, all);
    database_close(&stock);
    for (size_t i = 0; i < job->samples.count; i++)
        free(job->samples.items[i].context);
    for (size_t i = 0; i < MAX_REPEATS && readers[i]; i++)
        run_reader_close(readers[i]);
}
