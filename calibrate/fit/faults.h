/* Large departures from the base that one physical cause explains: a slow network, or fewer NICs.
 * They are sought before the library's constants are fitted. Those each belong to one algorithm or
 * protocol, so slowing one only makes another the cheapest, and their priors allow no large move.
 * Each function takes a problem with one block. */
#ifndef CALIBRATE_FAULTS_H
#define CALIBRATE_FAULTS_H

#include "fit/problem.h"

/* Whether it slows every algorithm alike: the launch, the library's efficiency on peer links, or a
 * transport's efficiency or step. */
bool is_common_cost(const char *name);

/* Fits the common costs alone, as the start of the full fit, and returns the mean residual that
 * they leave. One that explains most of the error in the timings that depend on it is marked
 * `is_fault`, and gets a wide prior. */
double faults_fit(fit_problem *problem);

typedef struct nic_count {
    char name[128]; /* "tiers.network.nics" */
    int stated;     /* by the base */
    int likely;     /* 0 unless fewer NICs explain the timings */
    bool is_proven; /* `likely` fits clearly better than a slower network does */
} nic_count;

/* Tries each lower count of NICs, together with the common costs, which must be at their priors.
 * On full nodes, fewer NICs and slower NICs cost the same bandwidth; they differ for a few ranks on
 * each node. A count that is proven goes into the problem's system. One that `--set` gave is not
 * questioned. */
nic_count nic_count_fit(fit_problem *problem);

#endif
