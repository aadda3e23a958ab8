/* One `calibrate run`, as each of its ranks sees it. */
#ifndef CALIBRATE_SESSION_H
#define CALIBRATE_SESSION_H

#include "common/table.h"
#include "run/cluster.h"
#include "run/record.h"

/* In the order in which they run. */
typedef enum probe_id {
    PROBE_CUDA,
    PROBE_VERBS,
    PROBE_NCCL,
    PROBE_MPI,
    PROBE_COUNT
} probe_id;

extern const char *const probe_words[PROBE_COUNT];

typedef struct run_options {
    const char *folder;
    const char *page;           /* the path of --report, or NULL */
    const char *base;           /* NULL to describe what is found */
    const char *rdma_devices;   /* names with commas between; NULL for all */
    bool is_named[PROBE_COUNT]; /* so that it must run */
    bool names_probes;          /* so that no other runs */
    int64_t max_bytes;          /* 0 leaves it to each probe */
    double budget_s;
    double timeout_s;
    output_format format;
    bool force;
    bool is_dry;
} run_options;

/* Each curve may take its share, by expected time, of what is left. Only rank 0's copy counts. */
typedef struct time_budget {
    double end_s;
    double planned_s;
    double planned_left_s;
    double planned_curve_s; /* of each curve of the task at hand */
    int sizes_dropped;
} time_budget;

typedef struct session {
    const run_options *options;
    team *world;
    machine here;
    cluster nodes;
    bool runs[PROBE_COUNT];
    int64_t max_bytes[PROBE_COUNT];
    int size_step; /* from one size to the next: 2, or 4 when time is short */
    int rail_count;
    int rail_ports[NODE_MAX_PORTS]; /* each rail's place among this node's ports; -1 if it has none
                                     */
    bool is_rail_left_out[NODE_MAX_PORTS];
    double rail_bytes_per_s; /* of one rail's stream, as last timed */
    time_budget budget;
    record *results; /* NULL on all but rank 0 */
} session;

#endif
