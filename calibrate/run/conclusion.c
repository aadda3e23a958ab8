#include "run/conclusion.h"

#include "check/check.h"
#include "common/messages.h"
#include "common/whole_output.h"
#include "common/yaml_writer.h"
#include "fit/fit.h"
#include "measure/support/units.h"
#include "run/overview.h"
#include "run/probe.h"
#include "run/watchdog.h"

static bool write_base(FILE *out, void *found, model_error *error)
{
    return description_write(out, found, error) ||
           error_append(error, "; name a system with --base");
}

static bool add_with_base(fit_targets *self, fit_target target, description found,
                          model_error *error)
{
    self->items[self->count++] = target;
    return output_write_whole((output_target){target.base.text, true}, write_base, &found, error);
}

static bool is_mpi_system(const char *name)
{
    model_system *system = NULL;
    bool is_mpi =
        model_system_open(name, &system, NULL) == MODEL_OK && layer_of_system(system) == LAYER_MPI;
    model_system_close(system);
    return is_mpi;
}

bool targets_write_bases(fit_targets *self, const session *run, const description *found,
                         model_error *error)
{
    const char *folder = run->folder.work.text;
    fit_target main_target = {path_in(folder, BASE_FILE), .output = path_in(folder, SYSTEM_FILE)};
    fit_target mpi_target = {path_in(folder, MPI_BASE_FILE),
                             .output = path_in(folder, MPI_SYSTEM_FILE)};
    if (run->options->base) {
        snprintf(main_target.base.text, sizeof main_target.base.text, "%s", run->options->base);
        for (size_t i = 0; i < run->library_settings.count; i++)
            main_target.settings.items[main_target.settings.count++] =
                run->library_settings.names[i];
        self->items[self->count++] = main_target;
    } else if (!add_with_base(self, main_target, *found, error)) {
        return false;
    }
    description without_gpus = *found;
    without_gpus.has_gpus = false;
    return !run->runs[PROBE_MPI] || is_mpi_system(main_target.base.text) ||
           add_with_base(self, mpi_target, without_gpus, error);
}

typedef struct unfitted_system {
    const char *extends;
    const char *reason;
} unfitted_system;

static bool write_unfitted(FILE *out, void *context, model_error *error)
{
    const unfitted_system *self = context;
    model_error note;
    error_set(&note, "Not calibrated: %s", self->reason);
    yaml_writer *yaml = yaml_writer_open(out);
    yaml_write_value(yaml, "format", "1");
    yaml_write_text(yaml, "extends", self->extends);
    yaml_write_text(yaml, "note", note.message);
    return yaml_writer_close(yaml, error);
}

/* After a failed fit, warns with the cause in `error` and writes a file that extends the base. */
static bool leave_unfitted(const fit_target *target, model_error *error)
{
    model_error reason = *error;
    warn_user("%s is not calibrated, and only extends its base: %s", target->output.text,
              reason.message);
    file_path reference;
    fit_base_reference(target->base.text, target->output.text, reference.text);
    return output_write_whole((output_target){target->output.text, true}, write_unfitted,
                              &(unfitted_system){reference.text, reason.message}, error);
}

/* Keeps only MPI's timings, or only the others, so that neither fit warns of the other's rows. */
static void keep_timings(sample_list *timings, bool keeps_mpi)
{
    size_t kept = 0;
    for (size_t i = 0; i < timings->count; i++)
        if ((timings->items[i].timing.layer == LAYER_MPI) == keeps_mpi)
            timings->items[kept++] = timings->items[i];
    timings->count = kept;
}

/* Prints the verdict of `check`. If no timing is usable, CSV and JSON still get an empty verdict.
 * The fit overwrites the --report page if it succeeds. */
static bool check(const model_system *base, sample_list *timings, const run_options *options,
                  model_error *error)
{
    sample_set usable = {0};
    bool ok = sample_set_select(&usable, base, timings, NULL, error);
    check_result result = check_timings(base, usable);
    if (ok || options->format != FORMAT_TABLE)
        check_print(&result, options->format);
    ok = ok && (!options->page || check_page_write(options->page, &result, error));
    check_result_free(&result);
    return ok;
}

/* Only a run that has succeeded takes the place of an earlier one. */
static const char *final_folder(const session *run)
{
    return run->has_failed ? run->folder.work.text : run->options->folder;
}

static bool check_and_fit(const session *run, const fit_targets *targets, size_t index,
                          model_error *error)
{
    const run_options *options = run->options;
    const fit_target *target = &targets->items[index];
    bool is_main = index == 0;
    file_path measurements = path_in(run->folder.work.text, MEASUREMENTS_FILE);
    fit_request request = {{target->base.text, &target->settings},
                           .page = is_main ? options->page : NULL,
                           .output = {target->output.text, true},
                           .omits_report = !is_main || options->format != FORMAT_TABLE,
                           .omits_verdict = true};
    sample_list timings = {0};
    bool ok =
        sample_list_read(&timings, (char *[]){measurements.text}, 1, (import_hints){0}, error);
    /* The fit names its source, which by then may have moved out of the work folder. */
    measurements = path_in(final_folder(run), MEASUREMENTS_FILE);
    for (size_t i = 0; i < timings.count; i++)
        timings.items[i].timing.file = measurements.text;
    if (targets->count > 1)
        keep_timings(&timings, !is_main);
    ok = ok && (!is_main || check(run->base, &timings, options, error));
    ok = ok && (timings.count > 0 ||
                error_set(error, "every timing was left out; a fit takes collectives on two GPUs "
                                 "or more, or RDMA or large copies"));
    if (ok && !request.omits_report)
        putchar('\n');
    ok = ok && fit_timings(&request, &timings, error);
    sample_list_clear(&timings);
    return ok || leave_unfitted(target, error);
}

static void print_files(const session *run, const fit_targets *targets, const char *earlier)
{
    const char *folder = final_folder(run);
    overview_print_slow(run->results);
    printf("\nWrote %s to %s, and the system to %s.\n",
           count_text((double)run->results->timings, "timing").text,
           path_in(folder, MEASUREMENTS_FILE).text, path_in(folder, SYSTEM_FILE).text);
    if (targets->count > 1)
        printf("MPI on host memory has a system of its own, %s.\n",
               path_in(folder, MPI_SYSTEM_FILE).text);
    if (earlier)
        printf("The earlier run is kept in %s.\n", earlier);
}

int conclude(const session *run, const fit_targets *targets)
{
    const run_options *options = run->options;
    if (run->results->timings == 0) {
        complain("nothing was measured, for the reasons above");
        return STATUS_RUN_FAILED;
    }
    if (options->format == FORMAT_TABLE)
        overview_print_results(run);
    model_error error;
    for (size_t i = 0; i < targets->count; i++)
        if (!check_and_fit(run, targets, i, &error))
            return complain("%s", error.message);
    file_path earlier;
    bool replaces_a_run = run->folder.replaces_a_run && !run->has_failed;
    if (replaces_a_run && !folder_replace_run(&run->folder, &earlier, &error))
        return complain("%s", error.message);
    if (options->format == FORMAT_TABLE)
        print_files(run, targets, replaces_a_run ? earlier.text : NULL);
    if (!run->has_failed)
        return STATUS_OK;
    complain("%s could not start on some groups, so %s has only the rest; see the warnings",
             probe_word(run, PROBE_NCCL), final_folder(run));
    return STATUS_RUN_FAILED;
}
