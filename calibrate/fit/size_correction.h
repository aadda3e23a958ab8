/* Fits the correction over size: what is left between the physical fit and the timings. */
#ifndef CALIBRATE_SIZE_CORRECTION_H
#define CALIBRATE_SIZE_CORRECTION_H

#include "measure/check/samples.h"

/* The text of library.correction.curves, which the caller frees; NULL if no curve has enough
 * timings. `sorted` is sorted by curve. */
char *size_correction_fit(const model_system *physical, sample_span sorted);

#endif
