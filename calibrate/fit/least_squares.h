/* Moving a problem's free constants to where its cost is least. */
#ifndef CALIBRATE_LEAST_SQUARES_H
#define CALIBRATE_LEAST_SQUARES_H

#include "fit/objective.h"

/* Wide enough to see past the kinks where one algorithm takes over from another. */
#define SLOPE_STEP 0.02

/* Levenberg-Marquardt, until a step gains less than `tolerance` of the cost. Returns the cost. */
double least_squares_solve(fit_problem *problem, double tolerance);

/* Tries long jumps of each constant in turn, and keeps those that gain. An algorithm that never
 * wins has no slope, so only a jump can find that it should. */
void least_squares_probe(fit_problem *problem);

#endif
