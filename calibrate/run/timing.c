#include "run/timing.h"

#include "measure/support/units.h"
#include "run/watchdog.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <time.h>

enum {
    WARM_UP_CALLS = 5, /* this and DEFAULT_CALLS are nccl-tests' -w and -n defaults */
    DEFAULT_CALLS = 20,
    MAX_CALLS = 200, /* well within a CUDA stream's queue */
    MIN_BATCHES = 3,
    MIN_STEADY_BATCHES = 5,
    TYPICAL_BATCHES = 8, /* assumed when estimating durations */
    MAX_BATCHES = 41
};

/* Even when time is short, a batch must far outlast the skew between ranks and the final sync. */
static const double MIN_BATCH_S = 1e-3;
static const double MAX_BATCH_S = 0.05;

/* The median's standard error is 1.253 sigma / sqrt(n), and the quartiles are 1.349 sigma apart. */
static const double ERROR_PER_SPREAD = 1.253 / 1.349;
static const double TARGET_ERROR = 0.01; /* stop once that error is 1% of the median */

static const double MIN_TIME_S = 1e-9; /* so that no measured time is 0 */

double clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int calls_within(double duration_s, double call_s, double max_calls)
{
    return (int)fmax(1, fmin(duration_s / call_s, max_calls));
}

static int calls_in_batch(double call_s, double max_batch_s, int max_calls)
{
    double wanted = fmax(DEFAULT_CALLS, calls_within(MIN_BATCH_S, call_s, max_calls));
    return calls_within(max_batch_s, call_s, wanted);
}

double expected_duration_s(double call_s)
{
    return call_s * (1 + calls_within(MAX_BATCH_S, call_s, WARM_UP_CALLS) +
                     TYPICAL_BATCHES * calls_in_batch(call_s, MAX_BATCH_S, MAX_CALLS));
}

/* Times a batch after a barrier. Every rank returns the same time for one call. */
static double time_batch(team *group, const benchmark *bench, int64_t bytes, int calls)
{
    team_barrier(group);
    double time_s = bench->time_s(bench->context, bytes, calls);
    team_reduce(group, &time_s, 1, bench->takes_mean ? REDUCE_SUM : REDUCE_MAX);
    watchdog_heartbeat();
    return fmax(bench->takes_mean ? time_s / group->size : time_s, MIN_TIME_S);
}

static timing summarise(double *times_s, size_t count)
{
    gsl_sort(times_s, 1, count);
    double median_s = gsl_stats_median_from_sorted_data(times_s, 1, count);
    double interquartile_s = gsl_stats_quantile_from_sorted_data(times_s, 1, count, 0.75) -
                             gsl_stats_quantile_from_sorted_data(times_s, 1, count, 0.25);
    return (timing){median_s, .spread = interquartile_s / median_s};
}

static bool is_steady(timing so_far, size_t batches)
{
    return batches >= MIN_STEADY_BATCHES &&
           ERROR_PER_SPREAD * so_far.spread <= TARGET_ERROR * sqrt((double)batches);
}

timing benchmark_time(team *group, const benchmark *bench, int64_t bytes, double time_limit_s)
{
    double max_batch_s = fmax(MIN_BATCH_S, fmin(MAX_BATCH_S, time_limit_s / TYPICAL_BATCHES));
    if (bench->visit_targets)
        bench->visit_targets(bench->context, bytes, CLEAR_TARGETS);
    /* The first call may set up connections, so it is timed apart from the rest. */
    double first_s = time_batch(group, bench, bytes, 1);
    double end_s = clock_s() + time_limit_s;
    double call_s =
        time_batch(group, bench, bytes, calls_within(max_batch_s, first_s, WARM_UP_CALLS));

    double times_s[MAX_BATCHES];
    timing result = {.time_s = call_s};
    for (size_t count = 1; count <= MAX_BATCHES; count++) {
        int calls = calls_in_batch(result.time_s, max_batch_s,
                                   bench->has_fixed_batch ? DEFAULT_CALLS : MAX_CALLS);
        times_s[count - 1] = time_batch(group, bench, bytes, calls);
        result = summarise(times_s, count);
        bool is_late = team_max(group, clock_s() + calls * result.time_s - end_s) > 0;
        if (is_steady(result, count) || (is_late && count >= MIN_BATCHES))
            break;
    }
    if (bench->visit_targets && !bench->visit_targets(bench->context, bytes, VERIFY_TARGETS))
        run_fail("wrong bytes arrived at a size of %s, so that timing was discarded; check the "
                 "links' error counters, ECC errors in dmesg, and ACS and the IOMMU",
                 bytes_text((double)bytes).text);
    result.connecting_s = fmax(first_s - result.time_s, 0);
    return result;
}
