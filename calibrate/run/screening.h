/* One parallel pass over all nodes, which finds a slow node or rail and keeps it out of the rest.
 */
#ifndef CALIBRATE_SCREENING_H
#define CALIBRATE_SCREENING_H

#include "run/session.h"

/* A link or a slot that trained one step down gives half. */
#define LEAST_SHARE_OF_USUAL 0.7

/* The nodes stand in a ring, and each meets both of its neighbours in two rounds, or in three if
 * their number is odd. */
int screening_rounds(int nodes);

/* -1 if the node sits that round out. */
int screening_partner(int node, int nodes, int round);

typedef enum rail_state {
    RAIL_NORMAL,
    RAIL_SLOW_HERE,
    RAIL_SLOW_EVERYWHERE /* or on so many nodes that fewer than two are left */
} rail_state;

/* `rates` has each node's better rate of the two on each rail, a row for each node, and NaN where
 * there is none. Fills `states` likewise, and returns the usual rate. */
double screening_judge(const double *rates, int nodes, int rails, rail_state *states);

double screening_expected_s(const session *run);

/* All ranks call it together. */
void screen_nodes(session *run);

#endif
