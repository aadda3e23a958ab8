/* What the NCCL and MPI probes share: the groups, the operations, and their expected results.
 * Sizes are as nccl-tests counts them, the values are floats, and the root is rank 0. */
#ifndef CALIBRATE_COLLECTIVE_H
#define CALIBRATE_COLLECTIVE_H

#include "run/buffer.h"
#include "run/probe.h"
#include "run/sweep.h"

/* One rank's state in a collective. A probe's own struct starts with this one. */
typedef struct collective {
    team *group; /* NULL on a rank that only waits */
    model_op op;
    buffer sent;
    buffer received;
    bool root_keeps_broadcast; /* as in MPI_Bcast, the root's `received` stays empty */
} collective;

/* Plans groups of 2, 4, ... ranks in a node, then on 2, 4, ... nodes with one or all ranks each. */
void plan_groups(plan *tasks, const session *run, probe_id id, int ranks_per_node,
                 speed_estimate in_node, speed_estimate across_nodes);

/* Sweeps each operation over its sizes. `bench` needs only its timing function and options. */
void sweep_collectives(session *run, team *everyone, const task *job, collective *self,
                       benchmark bench);

/* Times an all-reduce of the whole buffer, and returns its algorithm bandwidth in bytes/s. */
double all_reduce_bytes_per_s(collective *self, benchmark bench, double time_limit_s);

/* The number of floats in one rank's shard of a buffer of that size. */
size_t shard_elements(const collective *self, int64_t bytes);

#endif
