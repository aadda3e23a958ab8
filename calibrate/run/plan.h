/* Plans a run's tasks, and runs them within the time budget. */
#ifndef CALIBRATE_PLAN_H
#define CALIBRATE_PLAN_H

#include "run/probe.h"
#include "run/timing.h"

/* Has each probe add its tasks, lists them in run.json, and gives every rank a copy. */
void plan_make(session *run);

/* A rough estimate of a task's speed. It is used only to divide the time budget among tasks. */
typedef struct speed_estimate {
    double set_up_s;
    double latency_s;
    double rate_bytes_per_s;
} speed_estimate;

/* Adds the task after those of its priority, and fills in its label, largest size and time. */
PRINTF_LIKE(4)
void plan_add(session *run, task_spec task, speed_estimate guess, const char *label_format, ...);

/* The value after `count` in 2, 4, 8, ..., `max`. After `max` it returns something larger. */
int next_count(int count, int max);

/* `default_bytes`, or --max-bytes if that is less. */
int64_t bytes_up_to(const session *run, int64_t default_bytes);

/* The expected time of the tasks from `first` on. */
double plan_expected_s(const session *run, size_t first);

typedef void task_runner(session *run, const task_spec *task);

/* Runs the tasks until clock_s() reaches `end_s`, saves run.json after each, and warns of what had
 * no time. All ranks call it together. */
void plan_run(session *run, double end_s, task_runner *run_task);

/* One benchmark of a task, to be timed at each size. */
typedef struct curve {
    const task_spec *task;
    const char *name; /* within its task */
    measurement row;  /* a template; the sweep fills in the size, time and spread */
    benchmark bench;
    int64_t unit_bytes; /* sizes are rounded down to a multiple of this; 0 means a float */
    bool is_essential;  /* it may run far past its share of the budget to reach its largest size */
} curve;

/* Times and records the curve, within its share of the budget. All ranks of `everyone` call it.
 * `group` is the ranks that run the benchmark, and is NULL on the rest. Returns bytes/s at the
 * largest size, or NaN if time ran out. */
double sweep_sizes(session *run, team *everyone, team *group, const curve *self);

#endif
