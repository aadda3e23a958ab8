/* Losses: large departures from the base that one physical cause explains, such as a slow network.
 * They are sought before the library's constants are fitted. Those each belong to one algorithm or
 * protocol, so slowing one only makes another the cheapest, and their priors allow no large move.
 */
#ifndef CALIBRATE_LOSSES_H
#define CALIBRATE_LOSSES_H

#include "fit/problem.h"

/* Whether it slows every algorithm alike: the launch, the library's efficiency on peer links, or a
 * transport's efficiency or step. */
bool is_common_cost(const char *name);

/* Fits the common costs alone, as the start of the full fit, and returns the mean residual that
 * they leave. One that explains most of the error in the timings that depend on it is marked
 * `is_loss`, and gets a wide prior. The problem has one block. */
double losses_fit(fit_problem *problem);

#endif
