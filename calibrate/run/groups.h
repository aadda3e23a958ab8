/* The groups of ranks on which collectives are timed. */
#ifndef CALIBRATE_GROUPS_H
#define CALIBRATE_GROUPS_H

#include "run/plan.h"

/* Plans groups of 2, 4, ... ranks in a node. Then, with one or all ranks of each node, it plans
 * 2, 4, ... nodes of an NVLink domain, and 2, 4, ... domains. */
void plan_groups(plan *tasks, const session *run, probe_id id, int ranks_per_node,
                 speed_estimate in_node, speed_estimate across_nodes);

group_shape shape_of_task(const task *job);

#endif
