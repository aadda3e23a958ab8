/* What the NCCL and MPI probes share: the operations, and their expected results.
 * Sizes are as nccl-tests counts them, the values are floats, and the root is rank 0. */
#ifndef CALIBRATE_COLLECTIVE_H
#define CALIBRATE_COLLECTIVE_H

#include "run/buffer.h"
#include "run/probe.h"
#include "run/sweep.h"

enum {
    TIMED_OPS = 9
};

/* One rank's state in a collective. A probe's own struct starts with this one. */
typedef struct collective {
    team *group; /* NULL on a rank that only waits */
    model_op op;
    buffer sent;
    buffer received;
    bool root_keeps_broadcast; /* as in MPI_Bcast, the root's `received` stays empty */
    /* Makes one call of `op`, and returns whether the library took it. NULL if it takes all. */
    bool (*try_op)(const struct collective *self);
} collective;

/* Fills the buffer to send, and adds the check of what arrives to `bench`, which needs only its
 * timing function and options. */
benchmark collective_benchmark(collective *self, benchmark bench);

/* Sweeps each operation over its sizes. */
void sweep_collectives(session *run, team *everyone, const task *job, collective *self,
                       benchmark bench);

/* Times an all-reduce of the whole buffer, and returns its algorithm bandwidth in bytes/s; NaN
 * if the library refuses it. */
double all_reduce_bytes_per_s(collective *self, benchmark bench, double time_limit_s);

/* The number of floats in one rank's shard of a buffer of that size. */
size_t shard_elements(const collective *self, int64_t bytes);

#endif
