/* A problem's cost, its derivatives, and the search for the constants at which it is least. */
#ifndef CALIBRATE_LEAST_SQUARES_H
#define CALIBRATE_LEAST_SQUARES_H

#include "fit/problem.h"

#include <gsl/gsl_matrix.h>

/* Of the samples and of the free constants' priors, as fit_loss defines it. */
double least_squares_cost(const fit_problem *problem);

/* The Gauss-Newton Hessian of the cost, J^T W J plus the priors', which the caller frees. It has a
 * row for each constant, of use only if that is free. There must be at least one constant. */
gsl_matrix *least_squares_hessian(const fit_problem *problem);

/* Moves the free constants by Levenberg-Marquardt, until a step gains less than `tolerance` of the
 * cost. */
void least_squares_solve(fit_problem *problem, double tolerance);

/* Tries large steps of each constant in turn, and keeps those that lower the cost. An algorithm
 * that is never the fastest has a gradient of zero, so only a large step can find that it should
 * be. */
void least_squares_jump(fit_problem *problem);

#endif
