/* Fits the correction over size, which removes the residuals that the fitted constants leave. For
 * each group that was measured, it maps a size to the one at which the model gives the measured
 * time. */
#ifndef CALIBRATE_SIZE_CORRECTION_H
#define CALIBRATE_SIZE_CORRECTION_H

#include "measure/check/samples.h"

enum {
    MIN_MEASURED_KNOTS = 3 /* the sizes that a group needs for a correction */
};

/* The text of library.correction.curves, which the caller frees; NULL if no curve has enough
 * timings. `sorted` is sorted by curve. */
char *size_correction_fit(const model_system *uncorrected, sample_span sorted);

#endif
