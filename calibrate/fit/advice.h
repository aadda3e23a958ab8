/* Which measurement would teach a calibration most. */
#ifndef CALIBRATE_ADVICE_H
#define CALIBRATE_ADVICE_H

#include "fit/objective.h"

typedef struct advice {
    model_query sweep; /* no ranks if there is nothing to advise */
    double gain_bits;  /* of information about the constants */
} advice;

/* Compares sweeps over size of the main operations, on up to four times the nodes measured.
 * `information` is what the problem's own timings have shown about all its constants. */
advice advise(const fit_problem *problem, const normal_equations *information);

#endif
