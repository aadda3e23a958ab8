/* What a run will measure, in order. */
#ifndef CALIBRATE_PLAN_H
#define CALIBRATE_PLAN_H

#include "run/session.h"

/* Curves that share one set-up. It is sent between ranks, so it holds no pointer. */
typedef struct task {
    probe_id probe;
    char label[200];
    int curves;
    int64_t least_bytes; /* 0 for SMALLEST_BYTES */
    int64_t max_bytes;
    double expected_s;

    /* For the probe's own use. */
    int kind;
    int nodes;
    int per_node;
    int source;
    int destination;
    bool reaches_peer;
} task;

typedef struct plan {
    task *tasks;
    size_t count;
} plan;

/* A rough guess at a probe's speed, which only shares out the time. */
typedef struct pace {
    double set_up_s;
    double latency_s;
    double rate_bytes_per_s;
} pace;

PRINTF_LIKE(5)
void plan_add(plan *self, const session *run, task job, pace guess, const char *label_format, ...);

/* Doubles it, but stops once at `most` itself. */
int next_count(int count, int most);

/* `usual_bytes`, or --max-bytes if that is less. */
int64_t bytes_up_to(const run_options *options, int64_t usual_bytes);

/* Every rank gets the same plan, and frees its tasks. It also chooses the `size_step`. */
plan plan_make(session *run, double budget_s);

double plan_expected_s(const plan *self);

/* Adds it to the record, as "plan". */
void plan_record(const plan *self, record *results);

#endif
