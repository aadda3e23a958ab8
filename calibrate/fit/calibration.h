/* One system fitted to its timings: the links, the library, its correction over size, and the
 * kernels. */
#ifndef CALIBRATE_CALIBRATION_H
#define CALIBRATE_CALIBRATION_H

#include "fit/faults.h"
#include "measure/check/sample_set.h"

enum {
    STAGE_LINKS,
    STAGE_LIBRARY,
    STAGE_KERNELS,
    STAGE_COUNT
};

typedef struct calibration {
    fit_problem stages[STAGE_COUNT]; /* each with one block */
    nic_count nics;
    bool needs_correction; /* the constants leave more than noise, and were shrunk */
    char *correction;      /* library.correction.curves, a line each; or NULL */
    model_system *system;  /* the base with the fitted constants and the correction */
} calibration;

/* `corrects` asks for the correction. The result keeps pointing into `timings`, whose weights it
 * sets. */
calibration calibration_fit(const model_system *base, sample_set timings, bool corrects);
void calibration_free(calibration *self);

/* The system with its correction over size switched off. The caller closes it. */
model_system *system_without_correction(const model_system *system);

#endif
