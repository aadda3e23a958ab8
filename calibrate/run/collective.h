/* What the NCCL and MPI probes share: the groups, the operations, and what each must deliver.
 * Sizes are as nccl-tests counts them, the values are floats, and the root is rank 0. */
#ifndef CALIBRATE_COLLECTIVE_H
#define CALIBRATE_COLLECTIVE_H

#include "run/buffer.h"
#include "run/probe.h"
#include "run/sweep.h"

/* One rank's part. A probe's own state starts with it. */
typedef struct collective {
    team *group; /* NULL on a rank that only waits */
    model_op op;
    buffer sent;
    buffer received;
    bool root_keeps_broadcast; /* in `sent`, and receives nothing */
} collective;

/* Adds groups of 2, 4, ... and all seats in a node, and of one and all over 2, 4, ... nodes. */
void plan_groups(plan *tasks, const session *run, probe_id id, int seats, pace in_node,
                 pace across_nodes);

/* Fills `sent`, and times each operation. `how` needs no context and no checks. */
void sweep_collectives(session *run, team *everyone, const task *job, collective *self,
                       experiment how);

/* The rate of one all-reduce of the whole buffer, on the two nodes that `self->group` spans. */
double try_all_reduce(collective *self, experiment how, double allowance_s);

/* The floats in one rank's share of that size. */
size_t share_count(const collective *self, int64_t bytes);

#endif
