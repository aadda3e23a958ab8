/* `calibrate run`, from its options to the fitted system. */
#include "commands.h"

#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "report/page.h"
#include "run/conclusion.h"
#include "run/inventory.h"
#include "run/plan.h"
#include "run/screening.h"

#include <stdlib.h>
#include <string.h>

static void leave_world(session *run)
{
    watchdog_stage(STAGE_SETTING_UP, "leaving MPI");
    team_close(run->world);
    watchdog_stage(STAGE_CONCLUDING, "fitting");
}

/* Ends the run unless every rank is `ok`. All ranks call it together. */
static void require(session *run, bool ok, model_error *error)
{
    if (team_all_ok(run->world, ok, error))
        return;
    /* A launcher kills every rank once one has failed, so print and tidy up before any exits. */
    if (run->is_root)
        run_print("%s", error->message);
    folder_release(&run->folder);
    leave_world(run);
    exit(STATUS_BAD_INPUT);
}

static bool check_base_and_folder(session *run, model_error *error)
{
    const run_options *options = &run->options;
    model_system *base = NULL;
    bool ok = (!options->base || model_system_open(options->base, &base, error) == MODEL_OK) &&
              (options->is_dry_run || folder_claim(&run->folder, options->folder, error)) &&
              (!options->folder || folder_is_free(options->folder, options->force, base, error));
    warn_of_unused_keys(base);
    model_system_close(base);
    return ok;
}

/* A verbs probe that was ready can still have no task, once nodes or rails have been left out. */
static bool has_work(const session *run, model_error *error)
{
    bool lacks_verbs = run->runs[PROBE_VERBS];
    for (size_t i = 0; i < run->task_count; i++)
        lacks_verbs &= run->tasks[i].probe != PROBE_VERBS;
    const char *reason = "no RDMA port connects the nodes in use; check the ports with ibstat "
                         "and, on RoCE, the addresses and routes";
    if (lacks_verbs && (run->options.is_named[PROBE_VERBS] || run->task_count == 0))
        return error_set(error, "the verbs probe cannot run: %s", reason);
    if (lacks_verbs)
        record_skipped("verbs", reason);
    return run->task_count > 0 ||
           error_set(error, "no probe can run here, for the reasons above; `mpirun -n 2 calibrate "
                            "run ...` needs no GPU and no NIC");
}

static void run_task(session *run, const task_spec *task)
{
    probe_table[task->probe].probe->run(run, task);
}

/* Creates the output files, and runs the tasks until clock_s() reaches `end_s`. */
static void measure(session *run, const description *found, double end_s)
{
    run_folder *folder = &run->folder;
    model_error error;
    require(run, has_work(run, &error), &error);
    bool ok =
        !run->is_root || (folder_begin(folder, &error) && bases_prepare(run, *found, &error) &&
                          record_open(folder->work, &error));
    require(run, ok, &error);
    if (folder_has_earlier_run(folder))
        run_print("writing to %s; the earlier run stays until this one has finished", folder->work);
    model_error advice = run->is_root ? advice_on_fitting(run) : (model_error){0};
    team_broadcast(run->world, &advice, sizeof advice, 0);
    watchdog_set_advice(advice.message);
    plan_run(run, end_s, run_task);
}

static int run_probes(session *run)
{
    allowed_processors(); /* saves the launcher's binding */
    watchdog_start(run->options.timeout_s);
    run->world = world_join();
    run->world_size = run->world->size;
    run->is_root = run->world->rank == 0;
    record_start(own_node_name(), run->is_root);
    model_error error;
    require(run, !run->is_root || world_check_size(run->world, &error), &error);
    require(run, !run->is_root || check_base_and_folder(run, &error), &error);
    require(run, probes_prepare(run, &error), &error);
    record_gather_warnings(run->world, own_node_name());

    double end_s = clock_s() + run->options.budget_s;
    if (!run->options.is_dry_run)
        screen_nodes(run);
    watchdog_stage(STAGE_SETTING_UP, "describing the machine");
    inventory_record(run);
    description found = describe_hardware(run);
    plan_make(run);
    if (!run->options.is_dry_run)
        measure(run, &found, end_s);
    leave_world(run);

    int status = STATUS_OK;
    if (run->is_root && run->options.is_dry_run)
        print_dry_run(run, &found, screening_expected_s(run) + plan_expected_s(run, 0));
    else if (run->is_root)
        status = conclude(run);
    folder_release(&run->folder);
    return status;
}

/* ---- Options ------------------------------------------------------------------------------ */

static const double MIN_DURATION_S = 1;
static const double MAX_DURATION_S = 7 * 24 * 3600;
static const int64_t LOWEST_MAX_BYTES = 64;

static void parse_probes(const char *list, run_options *options)
{
    if (!list[strspn(list, ", ")])
        die("--probe names no probe; choose from cuda, nccl, verbs and mpi");
    const char *probe_words[PROBE_COUNT];
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        probe_words[id] = probe_table[id].word;
    char *words = must_have(strdup(list));
    for (const char *name = strtok(words, ", "); name; name = strtok(NULL, ", ")) {
        int id = 0;
        while (id < PROBE_COUNT && !same_word(name, probe_table[id].amd_word))
            id++;
        model_error error;
        if (id == PROBE_COUNT &&
            !parse_choice("probe", name, probe_words, PROBE_COUNT, &id, &error))
            die("--probe: %s", error.message);
        options->is_named[id] = options->names_probes = true;
    }
    free(words);
}

/* A bare number is refused, since Slurm would take it as minutes and `timeout` as seconds. */
static double parse_duration_s(const char *flag, const char *text)
{
    double time_s = 0;
    if (model_parse_quantity(MODEL_QUANTITY_TIME, text, &time_s, NULL) != MODEL_OK)
        die("%s: '%.80s' is not a time with a unit, such as 90s or 10min", flag, text);
    if (!(time_s >= MIN_DURATION_S && time_s <= MAX_DURATION_S))
        die("%s: '%s' is not between 1 s and 168 h", flag, text);
    return time_s;
}

static int64_t parse_max_bytes(const char *text)
{
    int64_t bytes = 0;
    model_error error;
    if (!parse_bytes(text, &bytes, &error))
        die("--max-bytes: %s", error.message);
    if (bytes < LOWEST_MAX_BYTES)
        die("--max-bytes: '%s' is below the minimum of 64 B", text);
    return bytes - bytes % (int64_t)sizeof(float);
}

int run_command(int argc, char **argv)
{
    /* A process makes one run, which keeps what it holds until the process ends. */
    static session run;
    run_options *given = &run.options;
    struct {
        option_values probes;
        const char *max_bytes, *budget, *timeout;
    } texts = {0};
    const option_spec options[] = {
        {"output", "DIR", "the folder for measurements.csv, system.yaml and run.json",
         .value = &given->folder},
        {"force", NULL, "replace an earlier run in that folder", .flag = &given->force},
        {"probe", "LIST", "run only these of cuda (or hip), nccl (or rccl), verbs and mpi",
         .values = &texts.probes},
        {"base", "SYSTEM", "the system to compare with and to fit (default: the nearest preset)",
         .value = &given->base},
        {"max-bytes", "SIZE", "the largest message (default: 1GiB for nccl, less for the others)",
         .value = &texts.max_bytes},
        {"time-budget", "TIME", "measure for at most this long (default: 300s)",
         .value = &texts.budget},
        {"timeout", "TIME", "give up on a peer or a device that is silent this long (default: 30s)",
         .value = &texts.timeout},
        {"rdma-devices", "LIST", "time only these NICs, such as mlx5_0,mlx5_1",
         .value = &given->rdma_devices},
        {"dry-run", NULL, "print what would run and about how long it would take",
         .flag = &given->is_dry_run},
        FORMAT_OPTION(&given->format),
        REPORT_OPTION(&given->page)};
    command_line line = {
        .usage = "calibrate run --output DIR [OPTION]...",
        .description =
            "Measures this machine, says whether it is healthy, and fits a system to it.\n"
            "For several nodes, start it under mpirun or srun with a rank for each GPU.\n"
            "Exits with 0 whenever it measured, whatever the verdict.",
        .options = options,
        .option_count = COUNT_OF(options)};
    options_parse(&line, argc, argv);
    for (size_t i = 0; i < texts.probes.count; i++)
        parse_probes(texts.probes.items[i], given);
    given->is_named[PROBE_VERBS] |= given->rdma_devices && !given->names_probes;
    if (given->folder ? !given->folder[0] || strcmp(given->folder, "-") == 0 : !given->is_dry_run)
        die("run needs --output, the folder for its results");
    given->max_bytes = texts.max_bytes ? parse_max_bytes(texts.max_bytes) : 0;
    given->budget_s = parse_duration_s("--time-budget", texts.budget ? texts.budget : "300s");
    given->timeout_s = parse_duration_s("--timeout", texts.timeout ? texts.timeout : "30s");
    return run_probes(&run);
}
