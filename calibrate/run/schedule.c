#include "run/schedule.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "run/probe.h"
#include "run/timing.h"
#include "run/watchdog.h"

#include <math.h>
#include <stdlib.h>

/* A low estimate for NCCL on several nodes: a group connects no faster than a smaller one did, and
 * a larger one's time falls at most in proportion to the ranks. */
static double expected_connecting_s(const plan *tasks, size_t index, const double *connecting_s)
{
    const task *job = &tasks->tasks[index];
    double expected_s = 0;
    for (size_t i = 0; i < index; i++) {
        const task *earlier = &tasks->tasks[i];
        if (job->nodes == 1 || job->probe != PROBE_NCCL || earlier->probe != PROBE_NCCL)
            continue;
        double ranks_ratio =
            (double)job->nodes * job->per_node / earlier->nodes / earlier->per_node;
        expected_s = fmax(expected_s, connecting_s[i] * fmin(ranks_ratio, 1));
    }
    return expected_s;
}

/* Announces the task, and returns whether the budget has time for more than its connecting. */
static bool start_task(session *self, const plan *tasks, size_t index, double connecting_s)
{
    const task *job = &tasks->tasks[index];
    const char *word = probe_word(self, job->probe);
    time_budget *budget = &self->budget;
    budget->planned_left_s = plan_expected_s(&(plan){tasks->tasks + index, tasks->count - index});
    budget->planned_curve_s = job->expected_s / job->curves;
    budget->task_start_s = clock_s();
    budget->connecting_s = 0;
    bool has_time = index == 0 || clock_s() + connecting_s < budget->end_s;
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

void schedule_run(session *self, const plan *tasks, task_runner *run_task)
{
    self->budget.planned_s = plan_expected_s(tasks);
    double *connecting_s = allocate(tasks->count, sizeof *connecting_s);
    int skipped = 0;
    for (size_t i = 0; i < tasks->count; i++) {
        if (!start_task(self, tasks, i, expected_connecting_s(tasks, i, connecting_s))) {
            skipped++;
            continue;
        }
        run_task(self, &tasks->tasks[i]);
        connecting_s[i] = self->budget.connecting_s;
        team_sleeping_barrier(self->world);
        save_or_fail(self->results);
    }
    free(connecting_s);
    if (self->budget.sizes_dropped > 0)
        record_warning(self->results,
                       "no time was left for %s at the top of the curves; raise --time-budget",
                       count_text(self->budget.sizes_dropped, "size").text);
    if (skipped > 0)
        record_warning(self->results, "no time was left for %s; raise --time-budget",
                       count_text(skipped, "task").text);
    save_or_fail(self->results);
}
