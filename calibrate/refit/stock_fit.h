/* The fit of constants that many systems share, and its cross-validation. */
#ifndef CALIBRATE_STOCK_FIT_H
#define CALIBRATE_STOCK_FIT_H

#include "fit/held_out.h"
#include "fit/problem.h"

#define NO_FOLD SIZE_MAX

/* Weights the samples so that each run counts about the same, however many timings it has. */
void stock_weigh(sample_span samples);

/* Fits to all but one fold, from where the constants stand. Adds predictions of the fold's
 * timings to `unseen` and of the rest to `seen`; either may be NULL. */
void stock_fit(fit_problem *problem, size_t left_out, held_out_list *seen, held_out_list *unseen);

/* Predicts each fold from a fit to the others. The constants must stand at their priors, so that
 * nothing learned from a fold helps to predict it. */
held_out_list stock_cross_validate(const fit_problem *problem, size_t fold_count);

#endif
