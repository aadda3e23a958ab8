#include "run/plan.h"

#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <math.h>
#include <sys/param.h>

void plan_add(session *run, task_spec task, speed_estimate guess, const char *label_format, ...)
{
    FORMAT_INTO(task.label, sizeof task.label, label_format);
    task.max_bytes = run->max_bytes[task.probe];
    task.min_bytes = MAX(task.min_bytes, SMALLEST_BYTES);
    task.expected_s = guess.set_up_s;
    for (int64_t bytes = task.max_bytes; bytes >= task.min_bytes; bytes /= run->size_step)
        task.expected_s +=
            task.curves *
            expected_duration_s(guess.latency_s + (double)bytes / guess.rate_bytes_per_s);
    run->tasks = grow(run->tasks, run->task_count, sizeof task);
    size_t place = run->task_count++;
    for (; place > 0 && run->tasks[place - 1].priority > task.priority; place--)
        run->tasks[place] = run->tasks[place - 1];
    run->tasks[place] = task;
}

int next_count(int count, int max)
{
    return count < max && 2 * count > max ? max : 2 * count;
}

int64_t bytes_up_to(const session *run, int64_t default_bytes)
{
    return run->options.max_bytes ? MIN(run->options.max_bytes, default_bytes) : default_bytes;
}

double plan_expected_s(const session *run, size_t first)
{
    double total_s = 0;
    for (size_t i = first; i < run->task_count; i++)
        total_s += run->tasks[i].expected_s;
    return total_s;
}

static void plan_with_step(session *run, int size_step)
{
    run->task_count = 0;
    run->size_step = size_step;
    for (probe_id id = 0; id < PROBE_COUNT; id++)
        if (run->runs[id])
            probe_table[id].probe->plan(run);
}

void plan_make(session *run)
{
    int lead = lead_rank(run);
    if (is_lead(run)) {
        plan_with_step(run, 2);
        /* Fewer repeats can shrink a plan 3-fold. A plan that is longer skips every other size. */
        if (plan_expected_s(run, 0) > 3 * run->options.budget_s)
            plan_with_step(run, 4);
    }
    team_broadcast(run->world, &run->size_step, sizeof run->size_step, lead);
    team_broadcast(run->world, &run->task_count, sizeof run->task_count, lead);
    if (!run->tasks)
        run->tasks = allocate(run->task_count + 1, sizeof(task_spec));
    team_broadcast(run->world, run->tasks, run->task_count * sizeof(task_spec), lead);
    for (const task_spec *task = run->tasks; task < run->tasks + run->task_count; task++) {
        json_t *row = record_add("plan");
        json_put_text(row, "probe", probe_word(run, task->probe));
        json_put_text(row, "task", task->label);
        json_put_integer(row, "curves", task->curves);
        json_put_integer(row, "largest_bytes", task->max_bytes);
        json_put_number(row, "expected_s", task->expected_s);
    }
    if (run->runs[PROBE_NCCL] && run->tasks->nodes < nodes_in_use(run))
        record_warning("the largest group has %d of the %d nodes, since the model needs about "
                       "the same number from each NVLink domain",
                       run->tasks->nodes, nodes_in_use(run));
}

/* ---- Running the tasks -------------------------------------------------------------------- */

/* Rank 0 gives each curve a share of the remaining time, in proportion to its expected time. */
static struct {
    double end_s;          /* the deadline, on the clock of clock_s() */
    double planned_left_s; /* the expected time of the curves that have not started */
    double task_start_s;   /* when the current task began; NaN once its first curve has */
    double connecting_s;   /* what the current task has spent on setting up and connecting */
    int sizes_dropped;     /* message sizes that were skipped for lack of time */
} budget;

/* A low estimate for NCCL on several nodes: a group connects no faster than a smaller one did, and
 * a larger one's time falls at most in proportion to the ranks. */
static double expected_connecting_s(const session *run, const task_spec *task)
{
    double expected_s = 0;
    for (const task_spec *earlier = run->tasks; earlier < task; earlier++) {
        if (task->nodes == 1 || task->probe != PROBE_NCCL || earlier->probe != PROBE_NCCL)
            continue;
        double ranks_ratio =
            (double)task->nodes * task->per_node / earlier->nodes / earlier->per_node;
        expected_s = fmax(expected_s, earlier->connecting_s * fmin(ranks_ratio, 1));
    }
    return expected_s;
}

/* Returns whether there is a progress bar. */
static bool show_progress(const session *run)
{
    return watchdog_show_progress(1 - budget.planned_left_s / plan_expected_s(run, 0));
}

/* Announces the task, and returns whether the budget has time for more than its connecting. */
static bool start_task(session *run, size_t index)
{
    const task_spec *task = &run->tasks[index];
    budget.planned_left_s = plan_expected_s(run, index);
    budget.task_start_s = clock_s();
    budget.connecting_s = 0;
    bool has_time = index == 0 || clock_s() + expected_connecting_s(run, task) < budget.end_s;
    team_broadcast(run->world, &has_time, sizeof has_time, 0);
    const char *probe_name = probe_word(run, task->probe);
    watchdog_stage(STAGE_SETTING_UP, "%s: %s", probe_name, task->label);
    if (has_time && run->is_root && !show_progress(run))
        run_print("[%zu/%zu] %s: %s", index + 1, run->task_count, probe_name, task->label);
    return has_time;
}

void plan_run(session *run, double end_s, task_runner *run_task)
{
    budget.end_s = end_s;
    int skipped = 0;
    for (size_t i = 0; i < run->task_count; i++) {
        if (!start_task(run, i)) {
            skipped++;
            continue;
        }
        run_task(run, &run->tasks[i]);
        run->tasks[i].connecting_s = budget.connecting_s;
        team_sleeping_barrier(run->world);
        record_save();
    }
    if (budget.sizes_dropped > 0)
        record_warning("no time was left for %s of the largest sizes; raise --time-budget",
                       count_text(budget.sizes_dropped, "timing").text);
    if (skipped > 0)
        record_warning("no time was left for %s; raise --time-budget",
                       count_text(skipped, "task").text);
    record_save();
}

/* ---- Timing a curve ----------------------------------------------------------------------- */

enum {
    MAX_SIZES = 64,
    MIN_CALLS = 6,           /* the fewest calls that timing one size takes, warm-up included */
    MAX_LATENCY_BYTES = 1024 /* the first size's time counts as a latency only up to this size */
};

/* Estimates are rough and most curves end early, so a curve may take 3 times its time share. */
static const double MAX_OVERRUN = 3;
static const double MAX_ESSENTIAL_SHARE = 0.3; /* of the time that is left */

/* Idle ranks get no heartbeat until a size is done. So one size may take only a quarter of
 * --timeout, and the timeout is raised if even the minimum number of calls would exceed it. */
static const double MAX_SHARE_OF_TIMEOUT = 0.25;
static const double MIN_TIMEOUT_IN_CALLS = 2 * MIN_CALLS;

/* Lists the sizes, largest first: the task's maximum, and then powers of two below it. */
static size_t list_sizes(const session *run, const curve *self, int64_t *sizes)
{
    int64_t unit_bytes = self->unit_bytes > 0 ? self->unit_bytes : (int64_t)sizeof(float);
    int64_t max_bytes = self->task->max_bytes;
    int64_t min_bytes = self->task->min_bytes;
    int64_t next_bytes = INT64_C(1) << ilogb((double)max_bytes);
    size_t count = 0;
    for (int64_t bytes = max_bytes; bytes >= unit_bytes && (count == 0 || bytes >= min_bytes);
         bytes = next_bytes, next_bytes /= run->size_step) {
        int64_t rounded = bytes - bytes % unit_bytes;
        if (count == 0 || rounded != sizes[count - 1])
            sizes[count++] = rounded;
    }
    return count;
}

typedef struct curve_deadlines {
    double soft_s; /* when the curve should be done */
    double hard_s; /* when its remaining sizes are dropped */
} curve_deadlines;

static curve_deadlines start_curve(const session *run, const curve *self)
{
    double now_s = clock_s();
    if (!isnan(budget.task_start_s))
        budget.connecting_s = now_s - budget.task_start_s;
    budget.task_start_s = NAN;
    double left_s = budget.end_s - now_s;
    double planned_s = self->task->expected_s / self->task->curves;
    double share = planned_s / fmax(budget.planned_left_s, planned_s);
    show_progress(run);
    budget.planned_left_s -= planned_s;
    double max_share =
        fmax(fmin(MAX_OVERRUN * share, 1), self->is_essential ? MAX_ESSENTIAL_SHARE : 0);
    return (curve_deadlines){now_s + left_s * share, now_s + left_s * max_share};
}

/* The time that the next size may take, by rank 0's clock; -1 if the curve must stop. */
static double next_time_limit_s(team *everyone, curve_deadlines deadlines, size_t sizes_left,
                                double call_s)
{
    double now_s = clock_s();
    double time_limit_s = now_s + MIN_CALLS * call_s > deadlines.hard_s
                              ? -1
                              : fmax(deadlines.soft_s - now_s, 0) / (double)sizes_left;
    team_broadcast(everyone, &time_limit_s, sizeof time_limit_s, 0);
    return time_limit_s;
}

/* Times one size, and passes the result to the idle ranks. */
static timing time_size(team *everyone, team *group, const curve *self, int64_t bytes,
                        double time_limit_s)
{
    timing mine = group ? benchmark_time(group, &self->bench, bytes, time_limit_s) : (timing){0};
    double values[] = {mine.time_s, mine.spread, mine.connecting_s};
    if (!group || group->size < everyone->size)
        team_sleeping_barrier(everyone);
    team_reduce(everyone, values, COUNT_OF(values), REDUCE_MAX);
    watchdog_heartbeat();
    return (timing){values[0], values[1], values[2]};
}

double sweep_sizes(session *run, team *everyone, team *group, const curve *self)
{
    bool is_recorder = everyone->rank == 0;
    curve_deadlines deadlines = is_recorder ? start_curve(run, self) : (curve_deadlines){0};
    int64_t sizes[MAX_SIZES];
    size_t count = list_sizes(run, self, sizes);
    measurement row = self->row;
    const char *probe_name = probe_word(run, self->task->probe);
    char label[sizeof self->task->label + 128];
    snprintf(label, sizeof label, "%s, %s", self->task->label, self->name);
    double connecting_s = 0;
    for (size_t left = count; left > 0; left--) {
        /* The first call of an operation may have to connect the ranks. */
        watchdog_stage(left == count ? STAGE_SETTING_UP : STAGE_TIMING, "%s: %s", probe_name,
                       label);
        double expected_call_s = run->size_step * row.time_s;
        /* A larger size may bring another algorithm, which connects anew. */
        watchdog_raise_timeout(
            fmax(MIN_TIMEOUT_IN_CALLS * expected_call_s, MAX_OVERRUN * connecting_s));
        double time_limit_s = next_time_limit_s(everyone, deadlines, left, expected_call_s);
        if (time_limit_s < 0) {
            if (is_recorder)
                budget.sizes_dropped += (int)left;
            return NAN;
        }
        time_limit_s = fmin(time_limit_s, MAX_SHARE_OF_TIMEOUT * run->options.timeout_s);
        row.query.bytes = sizes[left - 1];
        timing result = time_size(everyone, group, self, row.query.bytes, time_limit_s);
        connecting_s = fmax(connecting_s, result.connecting_s);
        row.time_s = result.time_s;
        row.spread = result.spread;
        if (!is_recorder)
            continue;
        /* NCCL connects ranks at an operation's first call, and again for each new algorithm. On
         * many nodes that can take more than the curve's share, so it moves the deadlines back. */
        deadlines.soft_s = fmin(deadlines.soft_s + result.connecting_s, budget.end_s);
        deadlines.hard_s = fmin(deadlines.hard_s + result.connecting_s, budget.end_s);
        budget.connecting_s += result.connecting_s;
        if (left == count)
            record_curve(probe_name, label, row.query.bytes <= MAX_LATENCY_BYTES ? row.time_s : NAN,
                         &row);
        record_timing(row);
    }
    return (double)row.query.bytes / row.time_s;
}
