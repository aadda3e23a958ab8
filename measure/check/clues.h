/* What files show besides timings: the GPU's name, NCCL's settings and debug lines, topologies. */
#ifndef MEASURE_CLUES_H
#define MEASURE_CLUES_H

#include "measure/check/samples.h"
#include "measure/topology/node_facts.h"

typedef enum clue_kind {
    /* Settings, from a command line, a script, a list of the environment or a debug line. */
    SET_ALGO,
    SET_PROTO,
    SET_NVLS_OFF,
    SET_IB_HCA,
    SET_IB_DISABLE,
    SET_NET_SOCKET,
    SET_P2P_DISABLE,
    SET_P2P_LEVEL_OFF,
    SET_GDR_LEVEL_OFF,
    SET_MNNVL_OFF,
    SET_MAX_CHANNELS,
    /* NCCL INFO lines. */
    LOG_SOCKETS,
    LOG_NETWORK, /* any other transport between nodes */
    LOG_NO_RDMA_DEVICE,
    LOG_EFA,
    LOG_NIC_LIST,
    LOG_PEER_ACCESS,
    LOG_HOST_MEMORY,
    LOG_GPUDIRECT,
    LOG_NO_GPUDIRECT,
    LOG_SOME_NO_GPUDIRECT, /* for sends, or for far NICs, as on many healthy nodes */
    LOG_NO_NVLS,
    LOG_NO_MNNVL,
    /* Other output. */
    SHOWN_ACS,
    SHOWN_GPU,         /* its name */
    SHOWN_THREAD_GPUS, /* the GPUs on which one thread launches each call */
    SHOWN_RDMA_DEVICE, /* the one that perftest timed */
    SHOWN_SLOW_PORT,
    SHOWN_MISSING_LINKS,
    CLUE_COUNT
} clue_kind;

/* Timings win over a clue: they contradict it if they take less than this share of its time. */
#define MIN_SHARE_OF_STATED_TIME 0.85

/* All NULL if the files do not show it. */
typedef struct clue {
    const char *value;
    const char *quote; /* "debug.log:4: Using network Socket" */
} clue;

/* The clues to one run of a benchmark, which is a part of a file. */
typedef struct run_clues {
    const char *file;
    long first_line;
    bool has_timings;
    bool has_debug_lines;
    clue of[CLUE_COUNT];
    int nics; /* that it could use, by its debug lines or else NCCL_IB_HCA; 0 if not shown */
    port_kind nic_kind; /* by its debug lines */
} run_clues;

/* Starts as all zeros. */
typedef struct report {
    sample_list timings; /* first, to share the report's address; each points to its run's clues */
    run_clues **runs;
    size_t run_count;
    node_facts node;       /* from topologies */
    double nic_bits_per_s; /* of the fastest NIC in a debug line; 0 if none shows it */
} report;

/* Reads the timings and the clues. A file without timings, such as a debug log or a job script,
 * speaks for the runs in its folder or, if there are none, for all. */
bool report_read(report *self, char *const *paths, size_t count, import_hints hints,
                 model_error *error);
void report_clear(report *self);

#endif
