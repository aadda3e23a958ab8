/* Whether the timings are of nodes with fewer NICs than the base has. On full nodes, fewer NICs and
 * slower NICs cost the same bandwidth; they differ for a few ranks on each node. */
#ifndef CALIBRATE_NIC_COUNT_H
#define CALIBRATE_NIC_COUNT_H

#include "fit/problem.h"

typedef struct nic_count {
    char name[128]; /* "tiers.network.nics" */
    int stated;     /* by the base */
    int likely;     /* 0 unless fewer NICs explain the timings */
    bool is_proven; /* `likely` fits clearly better than a slower network does */
} nic_count;

/* Tries each lower count, together with the problem's common costs, which must be at their priors.
 * A count that `--set` gave is not questioned. */
nic_count nic_count_fit(const fit_problem *problem);

/* The system with that many NICs, which the caller closes. NULL if it cannot have them. */
model_system *nic_count_derive(const nic_count *self, const model_system *system, int nics);

#endif
