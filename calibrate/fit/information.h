/* What timings can tell about a system's constants. One that they cannot identify is locked, so
 * that a calibration does not move it. Each function takes a problem with one block and at least
 * one constant. */
#ifndef CALIBRATE_INFORMATION_H
#define CALIBRATE_INFORMATION_H

#include "fit/least_squares.h"

/* The Hessian over every constant, free or not, for these samples and this loss. */
gsl_matrix *information_of(const fit_problem *problem, sample_span samples, fit_loss loss);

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

/* Compares sweeps over size of the main operations, on up to four times the nodes measured, and
 * returns the query of the one that would add most information (D-optimal design); it has no ranks
 * if none would. `information` is what the problem's own timings show about all its constants. */
model_query advise_sweep(const fit_problem *problem, const gsl_matrix *information);

#endif
