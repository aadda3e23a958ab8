/* Which ports are measured. A rail is the same port of every node. */
#ifndef CALIBRATE_VERBS_RAILS_H
#define CALIBRATE_VERBS_RAILS_H

#include "probes/verbs_traffic.h"

/* Sets the run's rails: the ports that --rdma-devices names, or else the active ones of the kind
 * and rate with most bandwidth. All ranks call it together. */
bool rails_choose(session *run, model_error *why_not);

/* NULL if this node lacks it. */
const found_port *rail_port(const session *run, int rail);

/* The first that is not left out from `rail` on; `rail_count` if there is none. */
int rail_from(const session *run, int rail);

/* Gives each port of the routes the nearest GPU, unless that is so far that NCCL would not use
 * GPUDirect either. */
void routes_add_gpus(const session *run, rdma_route *routes, int count);

#endif
