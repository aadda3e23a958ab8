#include "run/sweep.h"

#include "measure/support/allocate.h"
#include "run/probe.h"
#include "run/watchdog.h"

#include <math.h>

enum {
    MAX_SIZES = 64,
    MIN_CALLS = 6 /* the fewest calls that timing one size takes, warm-up included */
};

/* Estimates are rough and most curves end early, so a curve may take 3 times its time share. */
static const double MAX_OVERRUN = 3;
static const double MAX_ESSENTIAL_SHARE = 0.3; /* of the time that is left */

/* Idle ranks get no heartbeat until a size is done. So one size may take only a quarter of
 * --timeout, and the timeout is raised if even the minimum number of calls would exceed it. */
static const double MAX_SHARE_OF_TIMEOUT = 0.25;
static const double MIN_TIMEOUT_IN_CALLS = 2 * MIN_CALLS;

/* Lists the sizes, largest first: the task's maximum, and then powers of two below it. */
static size_t list_sizes(const session *run, const sweep_request *request, int64_t *sizes)
{
    int64_t unit_bytes = request->unit_bytes > 0 ? request->unit_bytes : (int64_t)sizeof(float);
    int64_t max_bytes = request->job->max_bytes;
    int64_t min_bytes = request->job->min_bytes;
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

static curve_deadlines start_curve(time_budget *budget, bool is_essential)
{
    double now_s = clock_s();
    if (!isnan(budget->task_start_s))
        budget->connecting_s = now_s - budget->task_start_s;
    budget->task_start_s = NAN;
    double left_s = budget->end_s - now_s;
    double share = budget->planned_curve_s / fmax(budget->planned_left_s, budget->planned_curve_s);
    watchdog_show_progress(1 - budget->planned_left_s / budget->planned_s);
    budget->planned_left_s -= budget->planned_curve_s;
    double max_share = fmax(fmin(MAX_OVERRUN * share, 1), is_essential ? MAX_ESSENTIAL_SHARE : 0);
    return (curve_deadlines){now_s + left_s * share, now_s + left_s * max_share};
}

/* NCCL connects ranks at an operation's first call, and again for each new algorithm. On many nodes
 * that delay can exceed the curve's time share, so it moves the curve's deadlines back. */
static curve_deadlines postpone(curve_deadlines deadlines, double delay_s,
                                const time_budget *budget)
{
    return (curve_deadlines){fmin(deadlines.soft_s + delay_s, budget->end_s),
                             fmin(deadlines.hard_s + delay_s, budget->end_s)};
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

/* Passes the group's timing to the idle ranks, whose own is all zeros. */
static timing share_timing(team *everyone, const team *group, timing mine)
{
    double values[] = {mine.time_s, mine.spread, mine.connecting_s};
    if (!group || group->size < everyone->size)
        team_sleeping_barrier(everyone);
    team_reduce(everyone, values, COUNT_OF(values), REDUCE_MAX);
    watchdog_heartbeat();
    return (timing){values[0], values[1], values[2]};
}

double sweep_sizes(session *run, team *everyone, team *group, const sweep_request *request)
{
    const task *job = request->job;
    bool is_recorder = everyone->rank == 0;
    curve_deadlines deadlines =
        is_recorder ? start_curve(&run->budget, request->is_essential) : (curve_deadlines){0};
    int64_t sizes[MAX_SIZES];
    size_t count = list_sizes(run, request, sizes);
    measurement row = request->row;
    const char *word = probe_word(run, job->probe);
    char label[sizeof job->label + 128];
    snprintf(label, sizeof label, "%s, %s", job->label, request->name);
    double connecting_s = 0;
    for (size_t left = count; left > 0; left--) {
        /* The first call of an operation may have to connect the ranks. */
        watchdog_stage(left == count ? STAGE_SETTING_UP : STAGE_TIMING, "%s: %s", word, label);
        double expected_call_s = run->size_step * row.time_s;
        /* A larger size may bring another algorithm, which connects anew. */
        watchdog_raise_timeout(
            fmax(MIN_TIMEOUT_IN_CALLS * expected_call_s, MAX_OVERRUN * connecting_s));
        double time_limit_s = next_time_limit_s(everyone, deadlines, left, expected_call_s);
        if (time_limit_s < 0) {
            if (is_recorder)
                run->budget.sizes_dropped += (int)left;
            return NAN;
        }
        time_limit_s = fmin(time_limit_s, MAX_SHARE_OF_TIMEOUT * run->options->timeout_s);
        row.query.bytes = sizes[left - 1];
        timing result = {0};
        if (group)
            result = benchmark_time(group, &request->bench, row.query.bytes, time_limit_s);
        result = share_timing(everyone, group, result);
        deadlines = postpone(deadlines, result.connecting_s, &run->budget);
        connecting_s = fmax(connecting_s, result.connecting_s);
        row.time_s = result.time_s;
        row.spread = result.spread;
        if (is_recorder) {
            run->budget.connecting_s += result.connecting_s;
            record_timing(run->results, &row, word, label, left == count);
        }
    }
    return (double)row.query.bytes / row.time_s;
}
