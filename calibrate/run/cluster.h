/* Which ranks share a node, which GPU each rank owns, which nodes share an NVLink domain, and which
 * nodes are in use. A broken or slow node is left out, so that it does not end the whole run. */
#ifndef CALIBRATE_CLUSTER_H
#define CALIBRATE_CLUSTER_H

#include "run/session.h"

/* Slurm's name for this node, or else the host's. */
const char *own_node_name(void);

/* The number of ranks on this rank's node. */
int local_size(const session *run, rank_set kind);

/* False if the GPU is in exclusive-process mode and may belong to another rank of the node. */
bool may_use_gpu(const session *run, int gpu);

/* These two ignore nodes that are left out. */
int nodes_in_use(const session *run);
int min_ranks_per_node(const session *run, rank_set kind);

/* Whether this rank's node is in use. */
bool is_in_use(const session *run);

/* Whether this rank is on a node in use, and one of its first `count` ranks of that kind. */
bool is_among_first(const session *run, rank_set kind, int count);

/* The first rank of the first node in use. Its hardware stands for that of all nodes. */
int lead_rank(const session *run);
bool is_lead(const session *run);

/* Sorts the nodes by domain, from the largest to the smallest, and puts those that are left out
 * last. Call it after leaving a node out. */
void order_nodes(session *run);

/* All ranks call the rest together. */

void cluster_discover(session *run);

/* The least `value` of any rank on the nodes in use. */
double min_in_use(const session *run, double value);

/* Names and leaves out each node on which a rank `has_failed`, with that rank's `why`. It does
 * nothing unless `min_nodes` would remain. */
void leave_out_if_failed(session *run, bool has_failed, int min_nodes, const model_error *why);

#endif
