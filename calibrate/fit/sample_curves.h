/* Timings beside their predictions, for a page's charts. */
#ifndef CALIBRATE_SAMPLE_CURVES_H
#define CALIBRATE_SAMPLE_CURVES_H

#include "measure/check/sample_set.h"
#include "report/curve_set.h"

/* Sorted curves, which the caller clears. `earlier` is the base of a calibration, or NULL. */
curve_set sample_curves(const model_system *system, const model_system *earlier,
                        sample_set timings);

#endif
