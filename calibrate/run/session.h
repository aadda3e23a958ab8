/* The options and the state of one `calibrate run`. Each rank has its own copy. */
#ifndef CALIBRATE_SESSION_H
#define CALIBRATE_SESSION_H

#include "common/table.h"
#include "run/choices.h"
#include "run/cluster.h"
#include "run/record.h"

typedef enum probe_id {
    PROBE_CUDA,
    PROBE_VERBS,
    PROBE_NCCL,
    PROBE_MPI,
    PROBE_COUNT
} probe_id;

typedef struct run_options {
    const char *folder;         /* --output */
    const char *page;           /* the path of --report, or NULL */
    const char *base;           /* the system to fit; NULL to derive it from the hardware */
    const char *rdma_devices;   /* a comma-separated list; NULL for all */
    bool is_named[PROBE_COUNT]; /* the user asked for this probe, so it must run */
    bool names_probes;          /* --probe was given, so only the named probes run */
    int64_t max_bytes;          /* the largest message; 0 for each probe's default */
    double budget_s;            /* --time-budget */
    double timeout_s;           /* how long a peer or a device may stay silent */
    output_format format;
    bool force;
    bool is_dry_run;
} run_options;

/* Rank 0 gives each curve a share of the remaining time, in proportion to its expected time. */
typedef struct time_budget {
    double end_s;           /* the deadline, on the clock of clock_s() */
    double planned_s;       /* the expected time of all tasks */
    double planned_left_s;  /* the expected time of the curves that have not started */
    double planned_curve_s; /* the expected time of one curve of the current task */
    double task_start_s;    /* when the current task began; NaN once its first curve has */
    double connecting_s;    /* what the current task has spent on setting up and connecting */
    int sizes_dropped;      /* message sizes that were skipped for lack of time */
} time_budget;

typedef struct session {
    const run_options *options;
    team *world; /* all ranks; closed before the fit starts */
    int world_size;
    machine here;     /* the GPUs and RDMA ports that this rank sees */
    json_t *versions; /* of the libraries that this rank has loaded */
    cluster nodes;
    bool is_amd;            /* the job's GPUs are, even if this rank sees none */
    bool has_failed;        /* a library could not start on some group, which was then not timed */
    bool runs[PROBE_COUNT]; /* whether each probe takes part in this run */
    int64_t max_bytes[PROBE_COUNT]; /* each probe's largest message */
    int size_step;  /* the factor from one size to the next: 2, or 4 when time is short */
    int rail_count; /* a rail is the same RDMA port on every node */
    int rail_ports[NODE_MAX_PORTS]; /* indices into `here.ports`; -1 if this node lacks one */
    bool is_rail_left_out[NODE_MAX_PORTS]; /* the rail was found to be slow, so it is not timed */
    double rail_bytes_per_s;    /* last measured on one rail alone, to compare with all at once */
    int nccl_version;           /* as ncclGetVersion() gives it; 0 without the library */
    library_choices choices;    /* what NCCL's settings leave it */
    name_list library_settings; /* the same, as "NAME=VALUE" settings of a system */
    model_system *base;         /* what the fit will start from; only on rank 0 */
    time_budget budget;
    run_folder folder; /* claimed only by rank 0 */
    record *results;   /* NULL on all but rank 0 */
} session;

/* All of `calibrate run`, from joining the other ranks to the fitted system. Returns the exit
 * status. Only rank 0 prints. */
int run_probes(const run_options *options);

#endif
