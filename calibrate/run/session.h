/* The options and the state of one `calibrate run`. Each rank has its own copy. */
#ifndef CALIBRATE_SESSION_H
#define CALIBRATE_SESSION_H

#include "common/table.h"
#include "run/folder.h"
#include "run/machine.h"
#include "run/record.h"
#include "run/settings.h"
#include "run/team.h"
#include "run/watchdog.h"

enum {
    NODE_NAME_BYTES = 72,
    NO_LOCAL_RANK = -1,
    SMALLEST_BYTES = 8
};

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

/* A node's ranks are counted and numbered in two ways. */
typedef enum rank_set {
    ALL_RANKS,
    GPU_RANKS, /* the ranks that own a GPU; of several that share one, only the lowest */
    RANK_SET_COUNT
} rank_set;

typedef struct cluster_node {
    char name[NODE_NAME_BYTES];
    int first_rank; /* the lowest MPI rank on it */
    int rank_count[RANK_SET_COUNT];
    int domain;       /* the same on nodes that NVLink joins, and below the number of nodes */
    int domain_size;  /* the nodes in use in that domain; 0 if this one is left out */
    bool is_left_out; /* it was found to be broken or slow, so it takes no part in the timings */

    /* As its first rank finds them. */
    char host[NODE_NAME_BYTES]; /* some launchers copy one SLURMD_NODENAME to every node */
    char gpu_model[GPU_MODEL_BYTES];
    int active_ports;
    uint64_t settings_hash;
    gpu_fabric fabric; /* unless it has joined one, the node is a domain of its own */
} cluster_node;

/* Tasks run in this order, so that a run that is cut short has what a fit needs most. */
typedef enum task_priority {
    PRIORITY_WHOLE_JOB = -2,
    PRIORITY_ONE_TIER, /* a group that shows one tier alone: a node, a domain, or two of them */
    PRIORITY_LINKS,    /* copies and RDMA; the default */
    PRIORITY_FILL,     /* the groups in between */
    PRIORITY_LAST      /* MPI, where the system is of GPUs */
} task_priority;

/* Curves of time against size that share one set-up, such as all collectives on one communicator.
 * Tasks are broadcast to every rank, so they hold no pointer. */
typedef struct task_spec {
    probe_id probe;
    task_priority priority;
    char label[200];
    int curves;        /* how many curves the task measures */
    int64_t min_bytes; /* 0 for SMALLEST_BYTES */
    int64_t max_bytes;
    double expected_s;
    double connecting_s; /* what setting up and connecting took, once it has run */

    /* Only the task's probe reads these. */
    int kind; /* a value of the probe's own TASK_ enum */
    int nodes;
    int per_node; /* how many ranks, GPUs or RDMA ports of each node take part */
    int domains;  /* the nodes come evenly from this many NVLink domains; 0 to ignore domains */
    int source;   /* the GPUs at the two ends of a copy */
    int destination;
} task_spec;

typedef struct session {
    run_options options;
    team *world; /* all ranks; closed before the fit starts */
    int world_size;
    bool is_root; /* this is rank 0, which alone prints, writes and fits */
    machine here; /* the GPUs and RDMA ports that this rank sees */

    cluster_node *nodes;            /* those in use come first; see order_nodes() */
    int node_count;                 /* with those that are left out */
    int own_node;                   /* the index of this rank's node */
    int local_rank[RANK_SET_COUNT]; /* NO_LOCAL_RANK if this rank is not in that set */
    int own_gpu;                    /* this rank's device number */
    bool knows_domains;             /* NVML shows the fabric of every node in use */
    bool is_amd;                    /* the job's GPUs are, even if this rank sees none */
    bool has_joined_fabric; /* NCCL would join its GPU by NVLink to other nodes of its domain */

    /* A rail is the same RDMA port on every node. NULL where this node lacks it. */
    const found_port *rails[NODE_MAX_PORTS];
    int rail_count;

    int nccl_version;           /* as ncclGetVersion() gives it; 0 without the library */
    library_choices choices;    /* the algorithms and protocols that NCCL's settings leave it */
    name_list library_settings; /* the same, as "NAME=VALUE" settings of a system */

    bool runs[PROBE_COUNT];         /* whether each probe takes part in this run */
    int64_t max_bytes[PROBE_COUNT]; /* each probe's largest message */
    int size_step; /* the factor from one size to the next: 2, or 4 when time is short */
    task_spec *tasks;
    size_t task_count;

    /* Only on rank 0. */
    run_folder folder;
    model_system *base;  /* what the fit will start from */
    bool has_mpi_system; /* MPI on host memory is fitted apart, since the base is of GPUs */
    bool has_failed;     /* NCCL could not start on some group, which was then not timed */
} session;

#endif
