/* A probe is the set of microbenchmarks for one library, which a build may leave out. This is the
 * interface that each implements, and the table of them. */
#ifndef CALIBRATE_PROBE_H
#define CALIBRATE_PROBE_H

#include "run/cluster.h"

/* A device is slow at or below this fraction of the usual rate. A half-speed link gives 0.5. */
#define SLOW_RATE_RATIO 0.7

/* Whether a probe can run, from best to worst. */
typedef enum readiness {
    PROBE_READY,
    PROBE_UNABLE, /* the probe is skipped, unless --probe names it */
    PROBE_BLOCKED /* for a cause that the user can fix, the node is left out or the run stops */
} readiness;

typedef struct probe {
    /* Loads the library, and adds this node's devices to `run->here`, whatever --probe says. */
    bool (*discover)(session *run, model_error *why_not);

    /* Checks that the probe can run, and sets its entry of `run->max_bytes`. All ranks call it
     * together, and the worst answer on the nodes in use counts. */
    readiness (*prepare)(session *run, model_error *why_not);

    /* Adds the probe's tasks. Only the lead rank calls it. */
    void (*plan)(session *run);

    /* Times one task. All ranks call it together. */
    void (*run)(session *run, const task_spec *task);

    /* The bytes/s between the two nodes of `pair`, to find slow nodes: 0 if they cannot connect,
     * and NaN if the rate would say nothing of this node. Only the verbs probe heeds `rail`. */
    double (*screen)(session *run, team *pair, int rail, double time_limit_s);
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
const char *probe_word(const session *run, probe_id id);

/* Sets the probe's largest size to `wanted_bytes`, or to the power of two that fits in every rank's
 * `room_bytes` if that is less. All ranks call it together. */
void set_largest_size(session *run, probe_id id, int64_t wanted_bytes, double room_bytes);

/* Discovers the hardware, decides which probes run, and says why the others are skipped. */
bool probes_prepare(session *run, model_error *error);

#endif
