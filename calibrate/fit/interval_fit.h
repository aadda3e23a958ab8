/* Fitting the interval's parameters to the errors of held-out predictions. */
#ifndef CALIBRATE_INTERVAL_FIT_H
#define CALIBRATE_INTERVAL_FIT_H

#include "fit/held_out.h"

/* The widths with the best interval score, scaled to hold 80% of the timings at each evidence
 * level. `seen`, which may be empty, has those that the fit saw: a system that is called measured
 * must cover its own timings too. `fitted` has a bit for each width to fit; the others are 0. */
interval_widths interval_fit(const held_out_list *unseen, const held_out_list *seen,
                             unsigned fitted);

#endif
