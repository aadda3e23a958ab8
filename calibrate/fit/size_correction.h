/* Fits the correction over size, which removes the residuals that the fitted constants leave. For
 * each group that was measured, it maps a size to the one at which the model gives the measured
 * time. */
#ifndef CALIBRATE_SIZE_CORRECTION_H
#define CALIBRATE_SIZE_CORRECTION_H

#include "fit/size_curve.h"

/* The text of library.correction.curves, which the caller frees; NULL if no curve has enough
 * timings. `sorted` is sorted by curve. */
char *size_correction_fit(const model_system *uncorrected, sample_span sorted);

#endif
