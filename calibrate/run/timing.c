#include "run/timing.h"

#include "measure/support/units.h"
#include "run/watchdog.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <time.h>

enum {
    WARM_UP_CALLS = 5, /* these two are nccl-tests' */
    USUAL_CALLS = 20,
    MOST_CALLS = 200, /* well within a CUDA stream's queue */
    FEWEST_BATCHES = 3,
    FEWEST_STEADY_BATCHES = 5,
    USUAL_BATCHES = 8,
    MOST_BATCHES = 41
};

/* A batch should dwarf the skew with which ranks start it and the wait at its end, however little
 * time is left. */
static const double SHORTEST_BATCH_S = 1e-3;
static const double LONGEST_BATCH_S = 0.05;

/* The median's standard error is 1.253 sigma / sqrt(n), and the quartiles are 1.349 sigma apart. */
static const double ERROR_PER_SPREAD = 1.253 / 1.349;
static const double STEADY_ERROR = 0.01;

static const double CLOCK_STEP_S = 1e-9;

double clock_s(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_RAW, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static int calls_within(double duration_s, double call_s, double most)
{
    return (int)fmax(1, fmin(duration_s / call_s, most));
}

static int calls_in_batch(double call_s, double longest_s, int most)
{
    double wanted = fmax(USUAL_CALLS, calls_within(SHORTEST_BATCH_S, call_s, most));
    return calls_within(longest_s, call_s, wanted);
}

double expected_duration_s(double call_s)
{
    return call_s * (1 + calls_within(LONGEST_BATCH_S, call_s, WARM_UP_CALLS) +
                     USUAL_BATCHES * calls_in_batch(call_s, LONGEST_BATCH_S, MOST_CALLS));
}

/* The ranks meet before it, and agree on its time after it. */
static double time_batch(team *group, const experiment *what, int64_t bytes, int calls)
{
    team_barrier(group);
    double time_s = what->time_s(what->context, bytes, calls);
    team_reduce(group, &time_s, 1, what->takes_mean ? REDUCE_SUM : REDUCE_MAX);
    watchdog_note_life();
    return fmax(what->takes_mean ? time_s / group->size : time_s, CLOCK_STEP_S);
}

static timing summarise(double *times_s, size_t count)
{
    gsl_sort(times_s, 1, count);
    double median_s = gsl_stats_median_from_sorted_data(times_s, 1, count);
    double range_s = gsl_stats_quantile_from_sorted_data(times_s, 1, count, 0.75) -
                     gsl_stats_quantile_from_sorted_data(times_s, 1, count, 0.25);
    return (timing){median_s, .spread = range_s / median_s};
}

static bool is_steady(timing so_far, size_t batches)
{
    return batches >= FEWEST_STEADY_BATCHES &&
           ERROR_PER_SPREAD * so_far.spread <= STEADY_ERROR * sqrt((double)batches);
}

timing time_steadily(team *group, const experiment *what, int64_t bytes, double allowance_s)
{
    double longest_s = fmax(SHORTEST_BATCH_S, fmin(LONGEST_BATCH_S, allowance_s / USUAL_BATCHES));
    if (what->clear_target)
        what->clear_target(what->context, bytes);
    /* The first call may set up connections, so it says little about the next. */
    double first_s = time_batch(group, what, bytes, 1);
    double end_s = clock_s() + allowance_s;
    double call_s = time_batch(group, what, bytes, calls_within(longest_s, first_s, WARM_UP_CALLS));

    double times_s[MOST_BATCHES];
    timing result = {.time_s = call_s};
    for (size_t count = 1; count <= MOST_BATCHES; count++) {
        int calls = calls_in_batch(result.time_s, longest_s,
                                   what->has_usual_batch ? USUAL_CALLS : MOST_CALLS);
        times_s[count - 1] = time_batch(group, what, bytes, calls);
        result = summarise(times_s, count);
        bool is_late = team_max(group, clock_s() + calls * result.time_s - end_s) > 0;
        if (is_steady(result, count) || (is_late && count >= FEWEST_BATCHES))
            break;
    }
    if (what->has_arrived && !what->has_arrived(what->context, bytes))
        run_fail("wrong bytes arrived at a size of %s, so that timing was discarded; check the "
                 "links' error counters, ECC errors in dmesg, and ACS and the IOMMU",
                 bytes_text((double)bytes).text);
    result.connecting_s = fmax(first_s - result.time_s, 0);
    return result;
}
