/* Which measurement would teach a calibration most. */
#ifndef CALIBRATE_ADVICE_H
#define CALIBRATE_ADVICE_H

#include "fit/objective.h"

/* Compares sweeps over size of the main operations, on up to four times the nodes measured, and
 * returns the query of the one that would add most information (D-optimal design); it has no ranks
 * if none would. `information` is what the problem's own timings show about all its constants. */
model_query advise_sweep(const fit_problem *problem, const normal_equations *information);

#endif
