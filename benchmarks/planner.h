/* What the benchmarks of `plan` and `serve` share. Each figure is the processor time of the
 * quickest round. */
#ifndef BENCHMARKS_PLANNER_H
#define BENCHMARKS_PLANNER_H

#include <flitwise/model.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

enum {
    LAYOUT_ROUNDS = 200,
    CALLS_IN_A_ROUND = 50,
    SEARCH_ROUNDS = 3
};

static model_error error;

static inline void check(model_status status)
{
    if (status != MODEL_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(2);
    }
}

static inline double used_s(void)
{
    return (double)clock() / CLOCKS_PER_SEC;
}

static inline double print_peak_mib(void)
{
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    double peak_mib = (double)usage.ru_maxrss / 1024;
    printf("peak memory %.1f MiB\n", peak_mib);
    return peak_mib;
}

#endif
