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

/* The page shows the system of the file's text, since only that has the fitted interval. */
static bool write_page(const fit_request *request, const calibration *found, model_error *error)
{
    char *yaml = calibrated_file_text(found, request->base, NULL);
    model_system *system = NULL;
    bool ok = model_system_open_text(yaml, strlen(yaml), &system, error) == MODEL_OK &&
              fit_page_write(request->page, found, system, error);
    model_system_close(system);
    free(yaml);
    return ok;
}

static bool write_text(FILE *out, void *text, model_error *error)
{
    (void)error;
    fputs(text, out);
    return true;
}

static bool fit_and_write(const fit_request *request, calibration *found, model_error *error)
{
    calibration_run(found, request->page != NULL);
    fit_warn(found, request->base.name);
    const char *path = output_is_file(request->output) ? request->output.path : NULL;
    char *yaml = calibrated_file_text(found, request->base, path);
    bool ok = (!request->page || write_page(request, found, error)) &&
              output_write_whole(request->output, write_text, yaml, error);
    free(yaml);
    if (ok && path && !request->omits_report)
        fit_print_report(request->format, found, !request->omits_verdict);
    return ok;
}

bool fit_timings(const fit_request *request, sample_list *timings, model_error *error)
{
    model_system *base = system_open_with(request->base.name, request->base.settings, error);
    calibration found = {base, .corrects = !request->omits_correction};
    bool ok = base && sample_set_select(&found.timings, base, timings, error);
    if (ok && found.timings.all.count < MIN_TIMINGS)
        ok = error_set(error,
                       "too few timings to fit: %zu can be used, and it takes %d; sweep more sizes",
                       found.timings.all.count, MIN_TIMINGS);
    ok = ok && output_check(request->output, error) && fit_and_write(request, &found, error);
    calibration_free(&found);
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
    const char *run = NULL;
    import_hints hints = {0};
    const option_spec options[] = {{"base", "SYSTEM",
                                    "the system to start from, if not the one that the files show",
                                    .value = &request.base.name},
                                   SET_OPTION(&settings),
                                   OUTPUT_OPTION(&request.output),
                                   FORCE_OPTION(&request.output),
                                   RUN_OPTION(&run),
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
    die_unless(sample_list_keep_run(&files.timings, run, &error), &error);
    if (!request.base.name)
        request.base.name = find_base(&files, &settings);
    die_unless(fit_timings(&request, &files.timings, &error), &error);
    report_clear(&files);
    return STATUS_OK;
}
