#include "run/session.h"

#include "common/messages.h"
#include "common/systems.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/conclusion.h"
#include "run/description.h"
#include "run/overview.h"
#include "run/probe.h"
#include "run/screening.h"
#include "run/settings.h"
#include "run/team.h"
#include "run/timing.h"
#include "run/watchdog.h"

#include <stdlib.h>

static bool check_base_and_folder(const run_options *options, model_error *error)
{
    model_system *base = NULL;
    bool ok = (!options->base || model_system_open(options->base, &base, error) == MODEL_OK) &&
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
        self->results = record_create(self->options->folder, node);
    return world_check_size(self->world, error) &&
           team_all_ok(self->world, !self->results || check_base_and_folder(self->options, error),
                       error) &&
           probes_prepare(self, error);
}

/* A verbs probe that was ready can still have no task, if every rail was found to be down. */
static bool has_work(const session *self, const plan *tasks, model_error *error)
{
    bool is_planned[PROBE_COUNT] = {0};
    for (size_t i = 0; i < tasks->count; i++)
        is_planned[tasks->tasks[i].probe] = true;
    if (self->runs[PROBE_VERBS] && !is_planned[PROBE_VERBS] &&
        (self->options->is_named[PROBE_VERBS] || tasks->count == 0))
        return error_set(error, "the verbs probe cannot run: no rail joins the nodes; check the "
                                "ports with ibstat and, on RoCE, the addresses and routes");
    return tasks->count > 0 ||
           error_set(error, "no probe can run here, for the reasons above; `mpirun -n 2 calibrate "
                            "run ...` needs no GPU and no NIC");
}

/* Creates the output files, and sets the advice to print if the run then ends early. */
static bool open_folder(session *self, const description *found, fit_targets *targets,
                        model_error *error)
{
    const char *folder = self->options->folder;
    bool ok =
        !self->results ||
        (folder_make_ready(folder, error) && targets_write_bases(targets, self, found, error) &&
         record_open(self->results, error) && record_save(self->results, error));
    if (!team_all_ok(self->world, ok, error))
        return false;
    model_error advice = {0};
    error_set(&advice, "the timings so far can be fitted: calibrate fit --base %s --output %s %s",
              shell_word(targets->items->base.text).text,
              shell_word(targets->items->output.text).text,
              shell_word(path_in(folder, MEASUREMENTS_FILE).text).text);
    team_broadcast(self->world, &advice, sizeof advice, 0);
    watchdog_set_advice(advice.message);
    return true;
}

/* Announces the task, and returns whether the budget has time left for it. */
static bool start_task(session *self, const plan *tasks, size_t index)
{
    const task *job = &tasks->tasks[index];
    const char *word = probe_table[job->probe].word;
    time_budget *budget = &self->budget;
    budget->planned_left_s = plan_expected_s(&(plan){tasks->tasks + index, tasks->count - index});
    budget->planned_curve_s = job->expected_s / job->curves;
    bool has_time = index == 0 || clock_s() < budget->end_s;
    team_broadcast(self->world, &has_time, sizeof has_time, 0);
    watchdog_stage(STAGE_SETTING_UP, "%s: %s", word, job->label);
    if (has_time && self->results &&
        !watchdog_show_progress(1 - budget->planned_left_s / budget->planned_s))
        run_print("[%zu/%zu] %s: %s", index + 1, tasks->count, word, job->label);
    return has_time;
}

static void save_or_fail(record *results)
{
    model_error error;
    if (!record_save(results, &error))
        run_fail("%s; free some space, or name another --output", error.message);
}

static void run_tasks(session *self, const plan *tasks)
{
    self->budget.planned_s = plan_expected_s(tasks);
    size_t done = 0;
    for (; done < tasks->count && start_task(self, tasks, done); done++) {
        probe_table[tasks->tasks[done].probe].probe->run(self, &tasks->tasks[done]);
        team_sleeping_barrier(self->world);
        save_or_fail(self->results);
    }
    if (self->budget.sizes_dropped > 0)
        record_warning(self->results,
                       "no time was left for %s at the top of the curves; raise --time-budget",
                       count_text(self->budget.sizes_dropped, "size").text);
    if (done < tasks->count)
        record_warning(self->results, "no time was left for the last %s; raise --time-budget",
                       count_text((double)(tasks->count - done), "task").text);
    save_or_fail(self->results);
}

static bool measure(session *self, fit_targets *targets, model_error *error)
{
    const run_options *options = self->options;
    inventory_record(self);
    self->budget.end_s = clock_s() + options->budget_s;
    double screening_s = screening_expected_s(self);
    if (!options->is_dry_run)
        screen_nodes(self);
    watchdog_stage(STAGE_SETTING_UP, "describing the machine");
    description *found = description_make(self);
    plan tasks = probes_plan(self);
    bool ok = options->is_dry_run || has_work(self, &tasks, error);
    if (ok && options->is_dry_run && self->results)
        overview_print_plan(self, found, &tasks, screening_s + plan_expected_s(&tasks));
    if (ok && !options->is_dry_run) {
        ok = open_folder(self, found, targets, error);
        if (ok)
            run_tasks(self, &tasks);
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
    settings_free();
    cluster_free(&self->nodes);
    free(self);
    return status;
}
