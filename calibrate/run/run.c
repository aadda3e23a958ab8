#include "run/session.h"

#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "measure/topology/preset.h"
#include "run/conclusion.h"
#include "run/description.h"
#include "run/overview.h"
#include "run/probe.h"
#include "run/schedule.h"
#include "run/screening.h"
#include "run/settings.h"
#include "run/team.h"
#include "run/timing.h"
#include "run/watchdog.h"

#include <stdlib.h>
#include <string.h>

static bool check_base_and_folder(session *self, model_error *error)
{
    const run_options *options = self->options;
    model_system *base = NULL;
    bool ok = (!options->base || model_system_open(options->base, &base, error) == MODEL_OK) &&
              (options->is_dry_run || folder_claim(&self->folder, options->folder, error)) &&
              (!options->folder || folder_is_free(options->folder, options->force, base, error));
    warn_of_unused_keys(base);
    model_system_close(base);
    return ok;
}

static bool prepare_session(session *self, model_error *error)
{
    char node[NODE_NAME_BYTES];
    own_node_name(node);
    self->world_size = self->world->size;
    if (self->world->size > 1)
        watchdog_set_rank(self->world->rank, node, self->world->operations->abort);
    if (self->world->rank == 0)
        self->results = record_create(node);
    return world_check_size(self->world, error) &&
           team_all_ok(self->world, !self->results || check_base_and_folder(self, error), error) &&
           probes_prepare(self, error);
}

/* A verbs probe that was ready can still have no task, once nodes or rails have been left out. */
static bool has_work(const session *self, const plan *tasks, model_error *error)
{
    bool lacks_verbs = self->runs[PROBE_VERBS];
    for (size_t i = 0; i < tasks->count; i++)
        lacks_verbs &= tasks->tasks[i].probe != PROBE_VERBS;
    const char *reason = "no rail joins the nodes in use; check the ports with ibstat and, on "
                         "RoCE, the addresses and routes";
    if (lacks_verbs && (self->options->is_named[PROBE_VERBS] || tasks->count == 0))
        return error_set(error, "the verbs probe cannot run: %s", reason);
    if (lacks_verbs)
        record_skipped(self->results, "verbs", reason);
    return tasks->count > 0 ||
           error_set(error, "no probe can run here, for the reasons above; `mpirun -n 2 calibrate "
                            "run ...` needs no GPU and no NIC");
}

/* A --base may have an accelerator of the user's own, which no device name can contradict. */
static void warn_of_other_accelerator(const session *self, const description *found)
{
    const char *named = parameter_named(self->base, "accelerator.name").text;
    const char *actual = accelerator_of_device(found->gpu_model);
    if (self->options->base && found->has_gpus && (!actual || strcmp(actual, named) != 0) &&
        stock_text_of(MODEL_PART_ACCELERATOR, named, "device_names").text[0])
        record_warning(self->results, "the GPUs are %s, but the base's accelerator is %s",
                       found->gpu_model, named);
}

/* Creates the output files, and sets the advice to print if the run then ends early. */
static bool open_folder(session *self, const description *found, fit_targets *targets,
                        model_error *error)
{
    const char *folder = self->folder.work.text;
    bool ok =
        !self->results ||
        (folder_begin(&self->folder, error) && targets_write_bases(targets, self, found, error) &&
         record_open(self->results, folder, error) && record_save(self->results, error));
    if (ok && self->results) {
        self->base = system_open_with(targets->items->base.text, &targets->items->settings, error);
        ok = self->base != NULL;
    }
    if (!team_all_ok(self->world, ok, error))
        return false;
    if (self->base)
        warn_of_other_accelerator(self, found);
    if (self->folder.replaces_a_run)
        run_print("the earlier run stays until this one has finished, which writes to %s", folder);
    model_error advice = {0};
    error_set(&advice, "the timings so far can be fitted: calibrate fit --base %s",
              shell_word(targets->items->base.text).text);
    for (size_t i = 0; i < targets->items->settings.count; i++)
        error_append(&advice, " --set %s", targets->items->settings.items[i]);
    error_append(&advice, " --output %s %s", shell_word(targets->items->output.text).text,
                 shell_word(path_in(folder, MEASUREMENTS_FILE).text).text);
    team_broadcast(self->world, &advice, sizeof advice, 0);
    watchdog_set_advice(advice.message);
    return true;
}

static void run_task(session *self, const task *job)
{
    probe_table[job->probe].probe->run(self, job);
}

/* The first node in use stands for all, since rank 0 may be on one that is left out. */
static void agree_on_choices(session *self)
{
    team_broadcast(self->world, &self->choices, sizeof self->choices,
                   cluster_node_at(&self->nodes, 0)->first_rank);
    if (self->runs[PROBE_NCCL])
        choices_as_settings(&self->choices, &self->library_settings, self->results);
}

static bool measure(session *self, fit_targets *targets, model_error *error)
{
    const run_options *options = self->options;
    self->budget.end_s = clock_s() + options->budget_s;
    double screening_s = screening_expected_s(self);
    if (!options->is_dry_run)
        screen_nodes(self);
    watchdog_stage(STAGE_SETTING_UP, "describing the machine");
    inventory_record(self);
    agree_on_choices(self);
    description *found = description_make(self);
    plan tasks = probes_plan(self);
    bool ok = options->is_dry_run || has_work(self, &tasks, error);
    if (ok && options->is_dry_run && self->results)
        overview_print_plan(self, found, &tasks, screening_s + plan_expected_s(&tasks));
    if (ok && !options->is_dry_run) {
        ok = open_folder(self, found, targets, error);
        if (ok)
            schedule_run(self, &tasks, run_task);
    }
    free(tasks.tasks);
    free(found);
    return ok;
}

int run_probes(const run_options *options)
{
    model_error error;
    allowed_processors(); /* saves the launcher's binding */
    watchdog_start(options->timeout_s);
    session *self = allocate(1, sizeof *self);
    fit_targets targets = {0};
    self->options = options;
    self->versions = json_object();
    self->world = world_join(&error);
    bool ok = self->world && prepare_session(self, &error) && measure(self, &targets, &error);
    /* A launcher kills every rank once one has failed, so print the cause before any rank exits. */
    if (!ok && (!self->world || self->world->rank == 0))
        run_print("%s", error.message);
    watchdog_stage(STAGE_SETTING_UP, "leaving MPI");
    team_close(self->world);

    watchdog_stage(STAGE_CONCLUDING, "fitting");
    int status = ok ? STATUS_OK : STATUS_BAD_INPUT;
    if (ok && self->results && !options->is_dry_run)
        status = conclude(self, &targets);
    watchdog_stop();
    record_free(self->results);
    folder_release(&self->folder);
    settings_free();
    json_decref(self->versions);
    name_list_clear(&self->library_settings);
    model_system_close(self->base);
    cluster_free(&self->nodes);
    free(self);
    return status;
}
