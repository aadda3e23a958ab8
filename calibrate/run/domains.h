/* Finds which nodes NVLink joins, as in an NVL72 rack, by the rule that NCCL uses. */
#ifndef CALIBRATE_DOMAINS_H
#define CALIBRATE_DOMAINS_H

#include "run/session.h"

/* Sets each node's `domain`, and orders the nodes by it. All ranks call it together. */
void domains_find(session *run);

/* Whether NCCL would join this rank's GPU by NVLink to other nodes of its domain, if it has any. */
bool domain_may_span_nodes(const session *run);

#endif
