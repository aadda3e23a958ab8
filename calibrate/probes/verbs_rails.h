/* Which ports are measured. A rail is the same port of every node. */
#ifndef CALIBRATE_VERBS_RAILS_H
#define CALIBRATE_VERBS_RAILS_H

#include "probes/verbs_traffic.h"

/* Chooses the run's rails: the ports that --rdma-devices names or else, of the active ports that
 * NCCL_IB_HCA allows, those of the link layer and rate with the most total bandwidth. All ranks
 * call it together. */
bool rails_choose(session *run, model_error *why_not);

/* This node's port on that rail; NULL if it has none. */
const found_port *rail_port(const session *run, int rail);

/* The first rail from `rail` on that was not left out as slow; `rail_count` if there is none. */
int next_rail_in_use(const session *run, int rail);

/* Gives each port of the routes the nearest GPU, unless that is so far that NCCL would not use
 * GPUDirect either. */
void routes_add_gpus(const session *run, rdma_route *routes, int count);

#endif
