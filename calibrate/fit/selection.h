/* Which of a system's constants its timings may move, and how far. Refitting them all on a few
 * nodes would trade one against another, and spoil predictions for many. Each function takes a
 * problem with one block. */
#ifndef CALIBRATE_SELECTION_H
#define CALIBRATE_SELECTION_H

#include "fit/problem.h"

/* Backward elimination: fits every constant that is not locked, and puts back those that barely
 * lower the cost. It sets the loss and the weights. */
void selection_fit(fit_problem *problem);

/* Takes back part of each move, and less the more node counts were timed. Part of any group's error
 * is the model's own, and constants that follow it mispredict larger groups. That part is left to
 * the correction over size, which fades with distance. A fault is fitted again, in full.
 * Returns false, and changes nothing, if the fit leaves only noise. */
bool selection_shrink(fit_problem *problem);

/* Sets each constant's uncertainty, given that the free ones are fitted with it. Unless it is NULL,
 * `next_sweep` gets the sweep that would narrow them most. */
void selection_set_uncertainties(fit_problem *problem, model_query *next_sweep);

#endif
