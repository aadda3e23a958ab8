/* A family of microbenchmarks. Each is one file, and none is built without its library. */
#ifndef CALIBRATE_PROBE_H
#define CALIBRATE_PROBE_H

#include "run/plan.h"

enum {
    SMALLEST_BYTES = 8,
    RAIL_NAME_BYTES = 80
};

typedef enum readiness {
    PROBE_READY,
    PROBE_UNABLE, /* it is skipped, unless it was asked for by name */
    PROBE_BLOCKED /* by something that the user should mend first */
} readiness;

/* What the pass over all nodes shows of one path out of this node. */
typedef struct rail_trial {
    char name[RAIL_NAME_BYTES]; /* "" for the node as a whole */
    double rate_bytes_per_s;    /* 0 if it is down or does not answer; NaN if it was not tried */
} rail_trial;

typedef struct probe {
    /* Adds this node's devices to `self->here`. It runs whichever probes were asked for, and may
     * be NULL. */
    bool (*discover)(session *self, model_error *why_not);

    /* Sets its `max_bytes`. All ranks call it together, and the worst answer counts. */
    readiness (*prepare)(session *self, model_error *why_not);

    /* Called on the first rank of the first node that is not left out. */
    void (*plan)(const session *self, plan *tasks);

    /* All ranks call it together. */
    void (*run)(session *self, const task *job);

    /* Called by all the ranks of two nodes, while all other pairs do the same. On each node's
     * first rank it fills a trial for each rail, or one in all. May be NULL. */
    void (*try_pair)(session *self, team *pair, double allowance_s, rail_trial *trials);
} probe;

extern const probe cuda_probe;
extern const probe verbs_probe;
extern const probe nccl_probe;
extern const probe mpi_probe;

/* NULL if it was not built. */
const probe *probe_at(probe_id id);

/* Discovers the hardware, and sets `runs`. Says what is skipped, and why. */
bool probes_prepare(session *self, model_error *error);

#endif
