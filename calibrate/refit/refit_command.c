#include "commands.h"

#include "common/messages.h"
#include "fit/interval_fit.h"
#include "measure/support/allocate.h"
#include "measure/text/line_words.h"
#include "models/collective/kernel.h"
#include "refit/refit_report.h"
#include "refit/rewrite.h"
#include "refit/sources.h"
#include "refit/stock_fit.h"
#include "refit/tuning.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct refit_flags {
    const char *hwdb;
    const char *system;
    const char *leave_out;
    const char *output;
    const char *format;
    option_values runs;
    option_values only;
    option_values steps;
    option_values serving;
    import_hints hints;
    bool cross_validate;
    bool force;
} refit_flags;

typedef struct refit_job {
    sample_list timings;
    name_list sources;
    size_t left_out;
    const char *folder; /* of the database: the copy, once one has been written */
    output_format format;
    json_t *rows; /* of the report */
} refit_job;

static int by_kernel_system_and_place(const void *first, const void *second)
{
    const measurement *left = &((const sample *)first)->timing;
    const measurement *right = &((const sample *)second)->timing;
    int order = (int)left->query.kernel - (int)right->query.kernel;
    if (order == 0)
        order = strcmp(left->system, right->system);
    if (order == 0)
        order = strcmp(left->file, right->file);
    return order != 0 ? order : (left->line > right->line) - (left->line < right->line);
}

/* Only collectives inform the stock constants, which are all software costs. */
static bool keep_collectives(sample_list *timings, const char *system, model_error *error)
{
    size_t kept = 0;
    for (sample *item = timings->items; item < timings->items + timings->count; item++) {
        measurement *timing = &item->timing;
        if (!timing->system[0] && !system)
            return error_set(error, "%s:%ld: names no system; pass --system", timing->file,
                             timing->line);
        timing->system = timing->system[0] ? timing->system : system;
        if (measurement_is_comparable(timing, NULL, error))
            timings->items[kept++] = *item;
    }
    if (kept == 0)
        return error_prefix(error, "no timing can be fitted: ");
    if (kept < timings->count)
        warn_user("%zu timings are left out: %s", timings->count - kept, error->message);
    timings->count = kept;
    qsort(timings->items, kept, sizeof(sample), by_kernel_system_and_place);
    return true;
}

/* A run that times a kernel times the library only where the engine fell back to it. Those few
 * sizes are no sweep of the library, and must not move its constants. */
static void drop_fallbacks(sample_list *timings)
{
    name_list kernel_runs = {0};
    for (size_t i = 0; i < timings->count; i++)
        if (timings->items[i].timing.query.kernel)
            name_list_position(&kernel_runs, timings->items[i].timing.run);
    size_t kept = 0;
    for (const sample *item = timings->items; item < timings->items + timings->count; item++)
        if (item->timing.query.kernel || !name_list_has(&kernel_runs, item->timing.run))
            timings->items[kept++] = *item;
    timings->count = kept;
    name_list_clear(&kernel_runs);
}

static bool add_systems(database *stock, sample_span all, model_error *error)
{
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count &&
               strcmp(all.items[end].timing.system, all.items[first].timing.system) == 0)
            end++;
        if (!database_add_system(stock, (sample_span){all.items + first, end - first}, error))
            return false;
    }
    return true;
}

static bool can_derive(const fit_problem *problem, model_error *error)
{
    for (size_t i = 0; i < problem->block_count; i++) {
        model_system *system = block_derive(problem, &problem->blocks[i], error);
        if (!system)
            return error_prefix(error, "cannot fit ");
        model_system_close(system);
    }
    return true;
}

static bool prepare(refit_job *job, const refit_flags *flags, const command_line *line,
                    model_error *error)
{
    if (!sample_list_read(&job->timings, line->operands, line->operand_count, flags->hints,
                          error) ||
        !keep_collectives(&job->timings, flags->system, error))
        return false;
    drop_fallbacks(&job->timings);
    sample_span all = {job->timings.items, job->timings.count};
    if (!sources_assign(all, &flags->runs, &job->sources, error) ||
        (flags->leave_out &&
         !sources_find(all, &job->sources, flags->leave_out, &job->left_out, error)))
        return false;
    return (!flags->leave_out && !flags->cross_validate) || job->sources.count > 1 ||
           error_set(error, "the timings have one source, so none can be left out");
}

static bool refit(refit_job *job, const refit_flags *flags, database *stock, model_error *error)
{
    held_out_list seen = {0};
    held_out_list unseen = {0};
    if (flags->cross_validate)
        unseen = stock_cross_validate(&stock->problem, job->sources.count);
    stock_fit(&stock->problem, job->left_out, &seen, &unseen);
    interval_widths fitted_widths = {{0}};
    if (flags->cross_validate)
        fitted_widths = interval_fit(&unseen, &seen, database_fitted_widths(stock));
    const interval_widths *widths = flags->cross_validate ? &fitted_widths : NULL;
    /* With --only, the timings need not be all that the library's evidence rests on. */
    rewrite_request request = {widths, stock->kernel || flags->only.count == 0, job->left_out,
                               job->folder == flags->output ? NULL : flags->output, flags->force};
    bool ok = database_rewrite(stock, &request, error);
    job->folder = flags->output ? flags->output : job->folder;
    refit_add_rows(job->rows, job->format, &seen, &unseen, widths);
    held_out_clear(&seen);
    held_out_clear(&unseen);
    return ok;
}

/* The entries of --only that a kernel's fit may move: its own file, or for the library any other.
 */
static option_values entries_of(const option_values *only, model_kernel kernel)
{
    option_values own = {0};
    for (size_t i = 0; i < only->count; i++) {
        int named = MODEL_KERNEL_LIBRARY;
        if (starts_with(only->items[i], "kernels/"))
            model_parse_word(MODEL_WORDS_KERNEL, only->items[i] + strlen("kernels/"), &named, NULL);
        if (named == (int)kernel)
            own.items[own.count++] = only->items[i];
    }
    return own;
}

/* The library comes first, since the kernels' costs build on it. Each has a fit of its own, so no
 * kernel's timings move another's constants, or the library's. */
static bool refit_each_kernel(refit_job *job, const refit_flags *flags, model_error *error)
{
    bool ok = true;
    for (int kernel = 0; ok && kernel < KERNEL_COUNT; kernel++) {
        sample_span own =
            samples_of_kernel((sample_span){job->timings.items, job->timings.count}, kernel);
        option_values entries = entries_of(&flags->only, kernel);
        if (own.count == 0 && entries.count > 0)
            return error_set(error, "--only: no timing bears on %s", entries.items[0]);
        if (own.count == 0 || (flags->only.count > 0 && entries.count == 0))
            continue;
        stock_weigh(own);
        database stock;
        ok = database_open(&stock, job->folder, kernel, error) && add_systems(&stock, own, error) &&
             database_select_constants(&stock, &entries, error) &&
             can_derive(&stock.problem, error) && refit(job, flags, &stock, error);
        database_close(&stock);
    }
    return ok;
}

static bool check_flags(const refit_flags *flags, model_error *error)
{
    if (!flags->hwdb)
        return error_set(error, "refit needs --hwdb, the database's folder");
    if (flags->leave_out && flags->cross_validate)
        return error_set(error,
                         "--cross-validate leaves out every source in turn; drop --leave-out");
    if (flags->leave_out && !flags->output)
        return error_set(error,
                         "--leave-out needs --output, so that the database keeps that source");
    if (flags->output && !flags->force && access(flags->output, F_OK) == 0)
        return error_set(error, "%s exists; pass --force to replace its files", flags->output);
    return true;
}

static int tune_command(const run_kind *kind, const option_values *paths, const refit_flags *flags,
                        const command_line *line)
{
    if (line->operand_count > 0)
        return complain("runs are tuned on apart from timings; refit %s in a command of its own",
                        line->operands[0]);
    tuning_request request = {flags->hwdb,   paths,
                              &flags->only,  flags->leave_out,
                              flags->output, .cross_validate = flags->cross_validate,
                              flags->force};
    model_error error;
    bool ok = check_flags(flags, &error) &&
              output_format_parse(flags->format, &request.format, &error) &&
              tune_on_runs(kind, &request, &error);
    return ok ? STATUS_OK : complain("%s", error.message);
}

int refit_command(int argc, char **argv)
{
    refit_flags flags = {0};
    const option_spec options[] = {
        {"hwdb", "FOLDER", "the database whose fitted values to rewrite", .value = &flags.hwdb},
        {"only", "ENTRY", "fit only this file's, such as libraries/rccl; repeatable",
         .values = &flags.only},
        {"system", "NAME", "the system of timings that name none", .value = &flags.system},
        {"runs", "FILE", "CSV that gives each run's source, else its own; repeatable",
         .values = &flags.runs},
        {"steps", "FILE", "tune on these training steps, in place of timings; repeatable",
         .values = &flags.steps},
        {"serving", "FILE", "the same for these serving runs", .values = &flags.serving},
        {"cross-validate", NULL, "also leave out each source in turn, and set the interval",
         .flag = &flags.cross_validate},
        {"leave-out", "SOURCE", "fit without this source, or this run's",
         .value = &flags.leave_out},
        {"output", "FOLDER", "write a copy of the database there instead", .value = &flags.output},
        {"force", NULL, "write there even if it exists", .flag = &flags.force},
        FORMAT_OPTION(&flags.format),
        IMPORT_HINT_OPTIONS(&flags.hints)};
    command_line line = {
        .usage = "calibrate refit --hwdb FOLDER [OPTION]... FILE...",
        .description = "Fits the constants that a database's systems share, and\n"
                       "rewrites them in place, with each system's evidence. A FILE is\n"
                       "anything that `import` reads. With --steps it tunes the constants of\n"
                       "training instead, on CSV files of `flitwise plan --measured`.",
        .options = options,
        .option_count = COUNT_OF(options),
        .max_operands = SIZE_MAX};
    options_parse(&line, argc, argv);
    if (flags.steps.count > 0 && flags.serving.count > 0)
        return complain("--steps and --serving move different constants; give each a command");
    run_kind serving = serving_runs();
    if (flags.serving.count > 0)
        return tune_command(&serving, &flags.serving, &flags, &line);
    run_kind steps = training_steps();
    if (flags.steps.count > 0)
        return tune_command(&steps, &flags.steps, &flags, &line);
    model_error error;
    refit_job job = {.left_out = NO_FOLD, .folder = flags.hwdb, .rows = json_array()};
    bool ok = check_flags(&flags, &error) &&
              output_format_parse(flags.format, &job.format, &error) &&
              prepare(&job, &flags, &line, &error) && refit_each_kernel(&job, &flags, &error);
    if (ok)
        print_refit(job.format, job.rows, flags.cross_validate);
    json_decref(job.rows);
    name_list_clear(&job.sources);
    sample_list_clear(&job.timings);
    return ok ? STATUS_OK : complain("%s", error.message);
}
