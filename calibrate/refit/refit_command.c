#include "commands.h"

#include "common/messages.h"
#include "fit/interval_fit.h"
#include "measure/support/allocate.h"
#include "refit/refit_report.h"
#include "refit/rewrite.h"
#include "refit/sources.h"
#include "refit/stock_fit.h"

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
    import_hints hints;
    bool cross_validate;
    bool force;
} refit_flags;

typedef struct refit_job {
    sample_list timings;
    name_list sources;
    database stock;
    size_t left_out;
} refit_job;

static int by_system_and_place(const void *first, const void *second)
{
    const measurement *left = &((const sample *)first)->timing;
    const measurement *right = &((const sample *)second)->timing;
    int order = strcmp(left->system, right->system);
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
    qsort(timings->items, kept, sizeof(sample), by_system_and_place);
    return true;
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
    if (!database_open(&job->stock, flags->hwdb, error) ||
        !sample_list_read(&job->timings, line->operands, line->operand_count, flags->hints,
                          error) ||
        !keep_collectives(&job->timings, flags->system, error))
        return false;
    sample_span all = {job->timings.items, job->timings.count};
    stock_weigh(all);
    if (!sources_assign(all, &flags->runs, &job->sources, error) ||
        (flags->leave_out &&
         !sources_find(all, &job->sources, flags->leave_out, &job->left_out, error)))
        return false;
    if ((flags->leave_out || flags->cross_validate) && job->sources.count < 2)
        return error_set(error, "the timings have one source, so none can be left out");
    return add_systems(&job->stock, all, error) &&
           database_select_constants(&job->stock, &flags->only, error) &&
           can_derive(&job->stock.problem, error);
}

static bool refit(refit_job *job, const refit_flags *flags, output_format format,
                  model_error *error)
{
    held_out_list seen = {0};
    held_out_list unseen = {0};
    if (flags->cross_validate)
        unseen = stock_cross_validate(&job->stock.problem, job->sources.count);
    stock_fit(&job->stock.problem, job->left_out, &seen, &unseen);
    interval_widths fitted_widths = {{0}};
    if (flags->cross_validate)
        fitted_widths = interval_fit(&unseen, &seen, database_fitted_widths(&job->stock));
    const interval_widths *widths = flags->cross_validate ? &fitted_widths : NULL;
    /* With --only, the timings need not be all that the database rests on. */
    rewrite_request request = {widths, flags->only.count == 0, job->left_out, flags->output,
                               flags->force};
    bool ok = database_rewrite(&job->stock, &request, error);
    if (ok)
        print_refit(format, &seen, &unseen, widths);
    held_out_clear(&seen);
    held_out_clear(&unseen);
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
        {"cross-validate", NULL, "also leave out each source in turn, and set the interval",
         .flag = &flags.cross_validate},
        {"leave-out", "SOURCE", "fit without this source, or this run's",
         .value = &flags.leave_out},
        {"output", "FOLDER", "write a copy of the database there instead", .value = &flags.output},
        {"force", NULL, "write there even if it exists", .flag = &flags.force},
        FORMAT_OPTION(&flags.format),
        IMPORT_HINT_OPTIONS(&flags.hints)};
    command_line line = {.usage = "calibrate refit --hwdb FOLDER [OPTION]... FILE...",
                         .description =
                             "Fits the constants that a database's systems share, and\n"
                             "rewrites them in place, with each system's evidence. A FILE is\n"
                             "anything that `import` reads.",
                         .options = options,
                         .option_count = COUNT_OF(options),
                         .max_operands = SIZE_MAX};
    if (!options_parse(&line, argc, argv))
        return line.exit_status;
    model_error error;
    output_format format;
    refit_job job = {.left_out = NO_FOLD};
    bool ok = check_flags(&flags, &error) && output_format_parse(flags.format, &format, &error) &&
              prepare(&job, &flags, &line, &error) && refit(&job, &flags, format, &error);
    database_close(&job.stock);
    name_list_clear(&job.sources);
    sample_list_clear(&job.timings);
    return ok ? STATUS_OK : complain("%s", error.message);
}
