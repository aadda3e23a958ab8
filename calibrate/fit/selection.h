/* Backward elimination: a fit that moves only the constants which the timings show to be wrong.
 * Refitting them all on a few nodes would trade one against another, and spoil predictions for
 * many. */
#ifndef CALIBRATE_SELECTION_H
#define CALIBRATE_SELECTION_H

#include "fit/objective.h"

/* How the timings scatter about the fit. */
typedef struct scatter {
    double median_residual; /* of |log(measured / predicted)| */
    double correlation; /* of neighbouring sizes: 0 for noise, near 1 for the model's own errors */
} scatter;

scatter selection_scatter(const fit_problem *problem);

/* Frees and fits constants of a problem with one block, and sets its loss and its weights. */
void selection_fit(fit_problem *problem);

/* The Fisher information of all the constants, as normal equations that the caller frees. Timings
 * whose residuals are correlated count as fewer. */
normal_equations selection_information(fit_problem *problem);

/* Each constant's standard deviation, as a share of its value, if the free ones are fitted with
 * it. The caller frees the array. */
double *selection_uncertainties(const fit_problem *problem, const normal_equations *information);

#endif
