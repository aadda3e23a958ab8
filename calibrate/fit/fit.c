#include "fit/fit.h"

#include "check/check.h"
#include "commands.h"
#include "common/messages.h"
#include "common/options.h"
#include "common/systems.h"
#include "fit/fit_report.h"
#include "measure/check/find_system.h"
#include "measure/check/sample_set.h"
#include "measure/support/allocate.h"
#include "report/page.h"

#include <stdlib.h>
#include <string.h>

enum {
    MIN_TIMINGS = 5 /* the sweep from 1 to 16 GiB that cloud guides print */
};

typedef struct fit_job {
    const fit_request *request;
    calibration found;
} fit_job;

/* The page shows the system of the file's text, since only that has the fitted interval. */
static bool write_page(const fit_job *job, model_error *error)
{
    char *yaml = NULL;
    size_t length_bytes = 0;
    FILE *draft = must_have(open_memstream(&yaml, &length_bytes));
    bool ok = calibrated_file_write(draft, &job->found, job->request->base, NULL, error);
    fclose(draft);
    model_system *system = NULL;
    ok = ok && model_system_open_text(yaml, length_bytes, &system, error) == MODEL_OK &&
         fit_page_write(job->request->page, &job->found, system, error);
    model_system_close(system);
    free(yaml);
    return ok;
}

/* Runs only once the output is known to be writable. */
static bool fit_and_write(FILE *out, void *context, model_error *error)
{
    fit_job *job = context;
    const fit_request *request = job->request;
    calibration_run(&job->found, request->page != NULL);
    fit_warn(&job->found, request->base.name);
    const char *path = output_is_file(request->output) ? request->output.path : NULL;
    return calibrated_file_write(out, &job->found, request->base, path, error) &&
           (!request->page || write_page(job, error));
}

bool fit_timings(const fit_request *request, sample_list *timings, model_error *error)
{
    model_system *base = system_open_with(request->base.name, request->base.settings, error);
    fit_job job = {request, {base, .corrects = !request->omits_correction}};
    bool ok = base && sample_set_select(&job.found.timings, base, timings, error);
    if (ok && job.found.timings.all.count < MIN_TIMINGS)
        ok = error_set(error,
                       "too few timings to fit: %zu can be used, and it takes %d; sweep more sizes",
                       job.found.timings.all.count, MIN_TIMINGS);
    ok = ok && output_write_whole(request->output, fit_and_write, &job, error);
    if (ok && output_is_file(request->output) && !request->omits_report)
        fit_print_report(request->format, &job.found, !request->omits_verdict);
    calibration_free(&job.found);
    model_system_close(base);
    return ok;
}

/* Returns the preset that the files show, and puts the settings of its build before the user's. */
static const char *find_base(report *files, option_values *settings)
{
    model_error error;
    found_system how;
    model_override *overrides = overrides_of_settings(settings);
    die_unless(system_find(files, (override_list){overrides, settings->count}, &how, &error),
               &error);
    free(overrides);
    if (how.guesses_gpu)
        die("no file names the GPU, so fit needs --base, such as a system that `flitwise list` "
            "shows");
    for (size_t i = 0; i < how.assumed.count; i++)
        warn_user("assumed: %s; --base names another system", how.assumed.names[i]);
    found_system_free(&how);
    option_values given = *settings;
    char *rest = NULL;
    settings->count = 0;
    for (char *text = strtok_r(how.chosen.settings, " ", &rest);
         text && settings->count + given.count < MAX_REPEATS; text = strtok_r(NULL, " ", &rest))
        settings->items[settings->count++] = lasting_text("%s", text);
    for (size_t i = 0; i < given.count; i++)
        settings->items[settings->count++] = given.items[i];
    return lasting_text("%s", how.chosen.preset);
}

int fit_command(int argc, char **argv)
{
    option_values settings = {0};
    fit_request request = {.base.settings = &settings};
    import_hints hints = {0};
    const option_spec options[] = {{"base", "SYSTEM",
                                    "the system to start from, if not the one that the files show",
                                    .value = &request.base.name},
                                   SET_OPTION(&settings),
                                   OUTPUT_OPTION(&request.output),
                                   FORCE_OPTION(&request.output),
                                   RUN_OPTION(&request.run),
                                   {"no-correction", NULL, "fit only the physical parameters",
                                    .flag = &request.omits_correction},
                                   FORMAT_OPTION(&request.format),
                                   REPORT_OPTION(&request.page),
                                   IMPORT_HINT_OPTIONS(&hints)};
    command_line line = {.usage = "calibrate fit --output FILE.yaml [OPTION]... FILE...",
                         .description =
                             "Fits a system to timings, and writes a file that extends it.\n"
                             "A FILE is anything that `check` reads.",
                         .options = options,
                         .option_count = COUNT_OF(options),
                         .max_operands = SIZE_MAX};
    options_parse(&line, argc, argv);
    if (request.page && output_is_file(request.output) && is_page_name(request.output.path))
        die("--output is a system file, and could replace the page of --report; give it a name "
            "that ends in .yaml");
    page_check_path(request.page);
    model_error error;
    report files = {0};
    die_unless(report_read(&files, line.operands, line.operand_count, hints, &error), &error);
    die_unless(sample_list_keep_run(&files.timings, request.run, &error), &error);
    if (!request.base.name)
        request.base.name = find_base(&files, &settings);
    die_unless(fit_timings(&request, &files.timings, &error), &error);
    report_clear(&files);
    return STATUS_OK;
}
