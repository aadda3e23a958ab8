#include "run/conclusion.h"

#include "check/check.h"
#include "common/messages.h"
#include "common/systems.h"
#include "common/yaml_writer.h"
#include "fit/fit.h"
#include "measure/support/allocate.h"
#include "measure/topology/preset.h"
#include "run/inventory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* ---- A dry run ---------------------------------------------------------------------------- */

/* The name of the system that the run would start from, or why there is none. */
static const char *base_name(description found)
{
    char *text = NULL;
    size_t length = 0;
    model_error error;
    FILE *out = must_have(open_memstream(&text, &length));
    bool ok = description_write(out, &found, &error);
    fclose(out);
    model_system *system = NULL;
    ok = ok && model_system_open_text(text, length, &system, &error) == MODEL_OK;
    const char *name = lasting_text("%s", ok ? model_system_name(system) : error.message);
    model_system_close(system);
    free(text);
    return name;
}

void print_dry_run(const session *run, const description *found, double expected_s)
{
    static const table_column columns[] = {{"probe", "probe", STYLE_TEXT},
                                           {"task", "task", STYLE_TEXT},
                                           {"curves", "benchmarks", STYLE_NUMBER},
                                           {"largest_bytes", "largest size", STYLE_BYTES},
                                           {"expected_s", "expected time", STYLE_SECONDS}};
    const run_options *options = &run->options;
    const char *base = options->base ? options->base : base_name(*found);
    if (options->format == FORMAT_JSON) {
        json_put_text(record_document(), "base", base);
        json_put_number(record_document(), "expected_s", fmin(expected_s, options->budget_s));
        json_print(stdout, record_document());
        return;
    }
    if (options->format == FORMAT_CSV) {
        table_print(stdout, FORMAT_CSV, columns, COUNT_OF(columns), record_field("plan"));
        return;
    }
    inventory_print(run);
    print_section("Would run", columns, COUNT_OF(columns), json_incref(record_field("plan")));
    if (run->task_count == 0) {
        puts("\nNo probe can run here, so nothing would be measured.");
        return;
    }
    printf("\nThat would take about %.0f s", ceil(expected_s));
    if (expected_s > options->budget_s)
        printf(", so it would be cut down to the --time-budget of %.0f s", options->budget_s);
    printf(".\nThe fit would start from %s.\n", base);
}

/* ---- The bases ---------------------------------------------------------------------------- */

typedef struct fit_target {
    const char *base; /* the system that the fit starts from, as a path or a name */
    const char *output;
    option_values settings; /* to apply to a --base; a base that the run writes has them in it */
} fit_target;

/* The machine's main system, or the one of MPI on host memory. */
static fit_target target_of(const session *run, bool is_main)
{
    const char *folder = run->folder.work;
    fit_target target = {path_in(folder, is_main ? BASE_FILE : MPI_BASE_FILE),
                         .output = path_in(folder, is_main ? SYSTEM_FILE : MPI_SYSTEM_FILE)};
    if (is_main && run->options.base) {
        target.base = run->options.base;
        for (size_t i = 0; i < run->library_settings.count; i++)
            target.settings.items[target.settings.count++] = run->library_settings.names[i];
    }
    return target;
}

static bool write_base(const char *path, description found, model_error *error)
{
    return output_write_whole((output_target){path, true}, description_write, &found, error);
}

/* A --base may have an accelerator of the user's own, which no device name can contradict. */
static void warn_of_other_accelerator(const model_system *base, const char *gpu_model)
{
    const char *named = parameter_named(base, "accelerator.name").text;
    const char *actual = accelerator_of_device(gpu_model);
    if ((!actual || strcmp(actual, named) != 0) &&
        stock_text_of(MODEL_PART_ACCELERATOR, named, "device_names").text[0])
        record_warning("the GPUs are %s, but --base has the accelerator %s", gpu_model, named);
}

bool bases_prepare(session *run, description found, model_error *error)
{
    fit_target target = target_of(run, true);
    if (!run->options.base && !write_base(target.base, found, error))
        return false;
    run->base = system_open_with(target.base, &target.settings, error);
    if (!run->base)
        return false;
    if (run->options.base && found.has_gpus)
        warn_of_other_accelerator(run->base, found.facts.device_name);
    run->has_mpi_system = run->runs[PROBE_MPI] && layer_of_system(run->base) != LAYER_MPI;
    found.has_gpus = false;
    return !run->has_mpi_system || write_base(target_of(run, false).base, found, error);
}

model_error advice_on_fitting(const session *run)
{
    fit_target target = target_of(run, true);
    model_error advice = {0};
    error_set(&advice, "the timings so far can be fitted: calibrate fit --base %s",
              shell_word(target.base));
    for (size_t i = 0; i < target.settings.count; i++)
        error_append(&advice, " --set %s", target.settings.items[i]);
    error_append(&advice, " --output %s %s", shell_word(target.output),
                 shell_word(path_in(run->folder.work, MEASUREMENTS_FILE)));
    return advice;
}

/* ---- The verdict and the fit -------------------------------------------------------------- */

/* After a failed fit, writes a file that extends the base. `error` comes with the cause. */
static bool write_unfitted(FILE *out, void *context, model_error *error)
{
    const fit_target *target = context;
    warn_user("%s is not calibrated, and only extends its base: %s", target->output,
              error->message);
    error_prefix(error, "Not calibrated: ");
    yaml_writer *yaml = yaml_writer_open();
    yaml_write_value(yaml, "format", "1");
    yaml_write_text(yaml, "extends", fit_base_reference(target->base, target->output));
    yaml_write_text(yaml, "note", error->message);
    char *text = yaml_writer_close(yaml);
    fputs(text, out);
    free(text);
    return true;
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
    bool ok = sample_set_select(&usable, base, timings, error);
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
    return run->has_failed ? run->folder.work : run->options.folder;
}

static bool check_and_fit(const session *run, bool is_main, model_error *error)
{
    const run_options *options = &run->options;
    fit_target target = target_of(run, is_main);
    fit_request request = {{target.base, &target.settings},
                           .page = is_main ? options->page : NULL,
                           .output = {target.output, true},
                           .omits_report = !is_main || options->format != FORMAT_TABLE,
                           .omits_verdict = true};
    sample_list timings = {0};
    char *measurements = (char *)path_in(run->folder.work, MEASUREMENTS_FILE);
    bool ok = sample_list_read(&timings, &measurements, 1, (import_hints){0}, error);
    /* The fit names its source, which by then may have moved out of the work folder. */
    const char *source = path_in(final_folder(run), MEASUREMENTS_FILE);
    for (size_t i = 0; i < timings.count; i++)
        timings.items[i].timing.file = source;
    if (run->has_mpi_system)
        keep_timings(&timings, !is_main);
    ok = ok && (!is_main || check(run->base, &timings, options, error));
    ok = ok && (timings.count > 0 ||
                error_set(error, "no timing can be fitted; a fit needs collectives on two or more "
                                 "GPUs, RDMA writes or large copies"));
    if (ok && !request.omits_report)
        putchar('\n');
    ok = ok && fit_timings(&request, &timings, error);
    sample_list_clear(&timings);
    return ok || output_write_whole(request.output, write_unfitted, &target, error);
}

static void print_hardware_and_links(const session *run)
{
    static const table_column columns[] = {{"probe", "probe", STYLE_TEXT},
                                           {"curve", "benchmark", STYLE_TEXT},
                                           {"memory", "memory", STYLE_TEXT},
                                           {"latency_s", "latency", STYLE_SECONDS},
                                           {"peak_bytes_per_s", "peak rate, one way", STYLE_RATE}};
    inventory_print(run);
    print_section("Copies, RDMA and kernel launches", columns, COUNT_OF(columns),
                  json_incref(record_link_curves()));
    putchar('\n');
}

static void print_slow_and_files(const session *run, double timings)
{
    static const table_column columns[] = {{"node", "node", STYLE_TEXT},
                                           {"device", "device", STYLE_TEXT},
                                           {"rate_bytes_per_s", "rate", STYLE_RATE},
                                           {"usual_bytes_per_s", "usual rate", STYLE_RATE}};
    print_section("Slow or down (the verdict above does not cover these)", columns,
                  COUNT_OF(columns), json_incref(record_field("slow")));
    const char *folder = final_folder(run);
    printf("\nWrote %s to %s, and the system to %s.\n", count_text(timings, "timing").text,
           path_in(folder, MEASUREMENTS_FILE), path_in(folder, SYSTEM_FILE));
    if (run->has_mpi_system)
        printf("MPI on host memory has a system of its own, %s.\n",
               path_in(folder, MPI_SYSTEM_FILE));
}

int conclude(const session *run)
{
    double timings = json_number_at(record_document(), "timings");
    if (timings == 0) {
        complain("nothing was measured, for the reasons above");
        return STATUS_RUN_FAILED;
    }
    bool prints_tables = run->options.format == FORMAT_TABLE;
    if (prints_tables)
        print_hardware_and_links(run);
    model_error error;
    if (!check_and_fit(run, true, &error) ||
        (run->has_mpi_system && !check_and_fit(run, false, &error)))
        return complain("%s", error.message);
    bool replaces_a_run = folder_has_earlier_run(&run->folder) && !run->has_failed;
    const char *earlier = replaces_a_run ? folder_replace_run(&run->folder, &error) : NULL;
    if (replaces_a_run && !earlier)
        return complain("%s", error.message);
    if (prints_tables)
        print_slow_and_files(run, timings);
    if (prints_tables && earlier)
        printf("The earlier run is kept in %s.\n", earlier);
    if (!run->has_failed)
        return STATUS_OK;
    complain("%s could not start on some groups, so %s lacks their timings; see the warnings",
             probe_word(run, PROBE_NCCL), final_folder(run));
    return STATUS_RUN_FAILED;
}
