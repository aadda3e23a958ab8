#include "run/sweep.h"

#include "measure/support/allocate.h"
#include "run/watchdog.h"

#include <math.h>

enum {
    MOST_SIZES = 64,
    FEWEST_CALLS = 6 /* that a timing takes, with its warm-up and its check */
};

/* Expected times are guesses, and most curves finish early, so one may overdraw its share. */
static const double LARGEST_OVERDRAFT = 3;

/* Ranks that only wait hear nothing until a size is done. So a size gets a part of the timeout,
 * and one whose fewest calls need more is waited for longer. */
static const double LONGEST_SHARE_OF_TIMEOUT = 0.25;
static const double PATIENCE_IN_CALLS = 2 * FEWEST_CALLS;

/* Largest first. They end on the largest power of two, and on the limit itself. */
static size_t list_sizes(const session *run, const sweep_request *request, int64_t *sizes)
{
    int64_t unit_bytes = request->unit_bytes > 0 ? request->unit_bytes : (int64_t)sizeof(float);
    int64_t most_bytes = request->job->max_bytes;
    int64_t least_bytes = request->job->least_bytes;
    int64_t next_bytes = INT64_C(1) << ilogb((double)most_bytes);
    size_t count = 0;
    for (int64_t bytes = most_bytes; bytes >= unit_bytes && (count == 0 || bytes >= least_bytes);
         bytes = next_bytes, next_bytes /= run->size_step) {
        int64_t rounded = bytes - bytes % unit_bytes;
        if (count == 0 || rounded != sizes[count - 1])
            sizes[count++] = rounded;
    }
    return count;
}

typedef struct curve_clock {
    double share_end_s;
    double last_end_s;
} curve_clock;

static curve_clock take_share(time_budget *budget)
{
    double now_s = clock_s();
    double left_s = budget->end_s - now_s;
    double share = budget->planned_curve_s / fmax(budget->planned_left_s, budget->planned_curve_s);
    watchdog_show_progress(1 - budget->planned_left_s / budget->planned_s);
    budget->planned_left_s -= budget->planned_curve_s;
    return (curve_clock){now_s + left_s * share,
                         now_s + left_s * fmin(LARGEST_OVERDRAFT * share, 1)};
}

/* NCCL connects an operation's ranks at its first call, and again for each new algorithm. On many
 * nodes that outlasts a curve's share, so all the curves that follow pay for it. */
static curve_clock postpone(curve_clock limits, double delay_s, const time_budget *budget)
{
    return (curve_clock){fmin(limits.share_end_s + delay_s, budget->end_s),
                         fmin(limits.last_end_s + delay_s, budget->end_s)};
}

/* Rank 0's clock decides. Returns the time that the next size may take, or -1 to stop. */
static double next_allowance_s(team *everyone, curve_clock limits, size_t sizes_left, double call_s)
{
    double now_s = clock_s();
    double allowance_s = now_s + FEWEST_CALLS * call_s > limits.last_end_s
                             ? -1
                             : fmax(limits.share_end_s - now_s, 0) / (double)sizes_left;
    team_broadcast(everyone, &allowance_s, sizeof allowance_s, 0);
    return allowance_s;
}

/* Gives every rank the group's timing. */
static timing share_timing(team *everyone, const team *group, timing mine)
{
    double values[] = {mine.time_s, mine.spread, mine.connecting_s};
    if (!group || group->size < everyone->size)
        team_rest(everyone);
    team_reduce(everyone, values, COUNT_OF(values), REDUCE_MAX);
    watchdog_note_life();
    return (timing){values[0], values[1], values[2]};
}

double sweep_sizes(session *run, team *everyone, team *group, const sweep_request *request)
{
    const task *job = request->job;
    bool records = everyone->rank == 0;
    curve_clock limits = records ? take_share(&run->budget) : (curve_clock){0};
    int64_t sizes[MOST_SIZES];
    size_t count = list_sizes(run, request, sizes);
    measurement row = request->row;
    char label[sizeof job->label + 128];
    snprintf(label, sizeof label, "%s, %s", job->label, request->name);
    for (size_t left = count; left > 0; left--) {
        /* The first call of an operation may have to connect the ranks. */
        watchdog_stage(left == count ? STAGE_SETTING_UP : STAGE_TIMING, "%s: %s",
                       probe_words[job->probe], label);
        double expected_call_s = run->size_step * row.time_s;
        watchdog_wait_at_least(PATIENCE_IN_CALLS * expected_call_s);
        double allowance_s = next_allowance_s(everyone, limits, left, expected_call_s);
        if (allowance_s < 0) {
            if (records)
                run->budget.sizes_dropped += (int)left;
            return NAN;
        }
        allowance_s = fmin(allowance_s, LONGEST_SHARE_OF_TIMEOUT * run->options->timeout_s);
        row.query.bytes = sizes[left - 1];
        timing result = {0};
        if (group)
            result = time_steadily(group, &request->what, row.query.bytes, allowance_s);
        result = share_timing(everyone, group, result);
        limits = postpone(limits, result.connecting_s, &run->budget);
        row.time_s = result.time_s;
        row.spread = result.spread;
        if (records)
            record_timing(run->results, &row, label, left == count);
    }
    return (double)row.query.bytes / row.time_s;
}
