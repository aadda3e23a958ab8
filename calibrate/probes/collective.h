/* What the NCCL and MPI probes share: the groups, the operations, and their expected results.
 * Sizes are as nccl-tests counts them, the values are floats, and the root is rank 0. */
#ifndef CALIBRATE_COLLECTIVE_H
#define CALIBRATE_COLLECTIVE_H

#include "probes/buffer.h"
#include "run/plan.h"

/* Plans groups of 2, 4, ... ranks in a node. Then, with one or all ranks of each node, it plans
 * 2, 4, ... nodes of an NVLink domain, and 2, 4, ... domains. */
void plan_groups(session *run, probe_id id, int ranks_per_node, speed_estimate in_node,
                 speed_estimate across_nodes);

/* Splits off the ranks of the task's group. Others get NULL. */
team *group_of_task(const session *run, const task_spec *task);

/* One rank's state in a collective. A probe's own struct starts with this one. */
typedef struct collective {
    team *group; /* NULL on a rank that only waits */
    model_op op;
    buffer sent;
    buffer received;
    benchmark bench;           /* its timing function and options; the rest is filled in */
    bool root_keeps_broadcast; /* as in MPI_Bcast, the root's `received` stays empty */
    /* Whether the library can run `op` as its settings stand. It may complete the curve's row. All
     * ranks of `everyone` call it together. NULL if the library runs every operation. */
    bool (*can_run)(session *run, team *everyone, const struct collective *self, curve *request);
} collective;

/* Sweeps each operation over its sizes. */
void sweep_collectives(session *run, team *everyone, const task_spec *task, collective *self);

/* Times an all-reduce of the whole buffer, and returns its algorithm bandwidth in bytes/s. */
double all_reduce_bytes_per_s(collective *self, double time_limit_s);

/* The number of floats in one rank's shard of a buffer of that size. */
size_t shard_elements(const collective *self, int64_t bytes);

#endif
