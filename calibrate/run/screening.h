/* Before the main timings, tests all nodes in pairs to find slow nodes and rails, and leaves those
 * out. A rail is the same network port on every node. */
#ifndef CALIBRATE_SCREENING_H
#define CALIBRATE_SCREENING_H

#include "run/session.h"

/* The nodes form a ring, and each is paired with both of its neighbours. That takes two rounds, or
 * three if the number of nodes is odd. */
int screening_rounds(int nodes);

/* The node's partner in that round; -1 if it has none. */
int screening_partner(int node, int nodes, int round);

typedef enum rail_state {
    RAIL_NORMAL,
    RAIL_SLOW_HERE,      /* slow on this node, and normal on at least two others */
    RAIL_SLOW_EVERYWHERE /* slow here, and fewer than two nodes are normal on this rail */
} rail_state;

/* Classifies each rail of each node. `rates` and `states` are nodes x rails, row-major, and a rate
 * is NaN if it was not measured. Returns the median rate. */
double screening_judge(const double *rates, int nodes, int rails, rail_state *states);

double screening_expected_s(const session *run);

/* Finds, reports and leaves out slow nodes and rails. All ranks call it together. */
void screen_nodes(session *run);

#endif
