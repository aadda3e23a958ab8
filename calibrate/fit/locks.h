/* Constants that some timings cannot identify, which a calibration therefore may not move. Each
 * function takes a problem with one block and at least one constant. */
#ifndef CALIBRATE_LOCKS_H
#define CALIBRATE_LOCKS_H

#include "fit/problem.h"

/* Timings across a network cannot tell a slow network from slow links inside a node, and to blame
 * the wrong one would spoil every prediction for one node. So if every timing crosses the network,
 * this locks each constant on which a prediction within one node depends. */
void lock_constants_of_one_node(fit_problem *problem);

/* Locks the constants that the timings depend on only faintly, as those of several GiB do on a
 * latency. It would take a wild move of one to follow a small error. */
void lock_faint_constants(fit_problem *problem);

/* If no size is large enough to test the bandwidth, this locks the constants that set it.
 * Otherwise an error of the model at middle sizes would slow every large one. */
void lock_untested_bandwidth(fit_problem *problem);

#endif
