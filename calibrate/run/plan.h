/* What a run will measure, in order. */
#ifndef CALIBRATE_PLAN_H
#define CALIBRATE_PLAN_H

#include "run/session.h"

enum {
    SMALLEST_BYTES = 8
};

/* Tasks run in this order, so that a run that is cut short has what a fit needs most. */
typedef enum task_priority {
    PRIORITY_WHOLE_JOB = -2,
    PRIORITY_ONE_TIER, /* a group that shows one tier on its own: a node, a domain, or two of them
                        */
    PRIORITY_LINKS,    /* copies and RDMA; the default */
    PRIORITY_FILL,     /* the groups in between */
    PRIORITY_LAST      /* MPI, where the system is of GPUs */
} task_priority;

/* Curves of time against size that share one set-up, such as all collectives on one communicator.
 * Tasks are broadcast to every rank, so they hold no pointer. */
typedef struct task {
    probe_id probe;
    task_priority priority;
    char label[200];
    int curves;        /* how many curves the task measures */
    int64_t min_bytes; /* 0 for SMALLEST_BYTES */
    int64_t max_bytes;
    double expected_s;

    /* Only the task's probe reads these. */
    int kind; /* a value of the probe's own TASK_ enum */
    int nodes;
    int per_node; /* how many ranks, GPUs or RDMA ports of each node take part */
    int domains;  /* as in a group_shape */
    int source;   /* the GPUs at the two ends of a copy */
    int destination;
    bool has_peer_access;
} task;

typedef struct plan {
    task *tasks;
    size_t count;
} plan;

/* A rough estimate of a task's speed. It is used only to divide the time budget among tasks. */
typedef struct speed_estimate {
    double set_up_s;
    double latency_s;
    double rate_bytes_per_s;
} speed_estimate;

/* Appends the task, and fills in its label, its largest size and its expected time. */
PRINTF_LIKE(5)
void plan_add(plan *self, const session *run, task job, speed_estimate guess,
              const char *label_format, ...);

/* The value after `count` in 2, 4, 8, ..., `max`. After `max` it returns something larger. */
int next_count(int count, int max);

/* `default_bytes`, or --max-bytes if that is less. */
int64_t bytes_up_to(const run_options *options, int64_t default_bytes);

/* Orders the tasks by priority, and otherwise keeps their order. */
void plan_sort(plan *self);

double plan_expected_s(const plan *self);

#endif
