/* A probe is the set of microbenchmarks for one library, which a build may leave out. This is the
 * interface that each implements, and the table of them. */
#ifndef CALIBRATE_PROBE_H
#define CALIBRATE_PROBE_H

#include "run/plan.h"

enum {
    RAIL_NAME_BYTES = 80
};

/* A device is slow at or below this fraction of the usual rate. A half-speed link gives 0.5. */
#define SLOW_RATE_RATIO 0.7

/* Whether a probe can run, from best to worst. */
typedef enum readiness {
    PROBE_READY,
    PROBE_UNABLE, /* the probe is skipped, unless --probe names it */
    PROBE_BLOCKED /* for a cause that the user can fix, the node is left out or the run stops */
} readiness;

/* The rate of one network port, or of a whole node, in the search for slow nodes. */
typedef struct rail_rate {
    char name[RAIL_NAME_BYTES]; /* "" for the node as a whole */
    double rate_bytes_per_s;    /* 0 if it is down or does not answer; NaN if it was not tried */
} rail_rate;

typedef struct probe {
    /* Adds this node's devices to `self->here`, whatever --probe says. May be NULL. */
    bool (*discover)(session *self, model_error *why_not);

    /* Checks that the probe can run, and sets its entry of `self->max_bytes`. All ranks call it
     * together, and the worst answer on the nodes in use counts. */
    readiness (*prepare)(session *self, model_error *why_not);

    /* Adds the probe's tasks. Only the first rank of the first node in use calls it. */
    void (*plan)(const session *self, plan *tasks);

    /* Times one task. All ranks call it together. */
    void (*run)(session *self, const task *job);

    /* Measures the rate between the two nodes of `pair`, to find slow nodes. Each node's first rank
     * fills in a result for each RDMA port (rail), or one for the whole node. May be NULL. */
    void (*screen_pair)(session *self, team *pair, double time_limit_s, rail_rate *results_by_rail);
} probe;

extern const probe cuda_probe, verbs_probe, nccl_probe, mpi_probe;

typedef struct probe_entry {
    const char *word;     /* as --probe names it */
    const char *amd_word; /* its name on AMD's libraries, which --probe takes too */
    const char *library;  /* what the build needs for it */
    const probe *probe;   /* NULL if it was not built */
} probe_entry;

/* Indexed by probe_id. */
extern const probe_entry probe_table[];

/* The probe's name on the job's GPUs. */
const char *probe_word(const session *self, probe_id id);

/* Discovers the hardware, decides which probes run, and says why the others are skipped. */
bool probes_prepare(session *self, model_error *error);

/* Lists the tasks of all probes in run.json, and gives every rank a copy, which it frees. */
plan probes_plan(session *self);

#endif
