/* Moving a problem's free constants to where its cost is least. */
#ifndef CALIBRATE_LEAST_SQUARES_H
#define CALIBRATE_LEAST_SQUARES_H

#include "fit/objective.h"

/* The step of the finite differences, in a constant's coordinate. It is wide enough to see past the
 * kinks where one algorithm takes over from another. */
#define DIFFERENCE_STEP 0.02

/* Levenberg-Marquardt, until a step gains less than `tolerance` of the cost. Returns the cost. */
double least_squares_solve(fit_problem *problem, double tolerance);

/* Tries large steps of each constant in turn, and keeps those that lower the cost. An algorithm
 * that is never the fastest has a gradient of zero, so only a large step can find that it should
 * be. */
void least_squares_jump(fit_problem *problem);

#endif
