/* One system fitted to its timings: the links, then the library, then the correction over size. */
#ifndef CALIBRATE_CALIBRATION_H
#define CALIBRATE_CALIBRATION_H

#include "fit/estimates.h"
#include "fit/problem.h"
#include "measure/check/sample_set.h"

enum {
    STAGE_LINKS,
    STAGE_LIBRARY,
    STAGE_COUNT
};

typedef struct calibration {
    fit_problem stages[STAGE_COUNT];   /* each with one block */
    model_system *starts[STAGE_COUNT]; /* the systems of those blocks */
    model_system *physical;            /* with the constants that moved */
    char *correction;                  /* library.correction.curves, a line each; or NULL */
    model_system *system;              /* with that too */
} calibration;

/* It keeps pointing into `timings`, whose weights it sets. */
calibration calibration_fit(const model_system *base, sample_set timings, bool corrects);
void calibration_free(calibration *self);

/* Predictions of timings by fits that did not see them. */
typedef struct validation {
    estimate_list base;
    estimate_list physical;
    estimate_list calibrated;
} validation;

/* Leaves out every fourth size of each curve in turn. Link timings are predicted only if there
 * are no collectives. It sets the timings' folds. */
validation calibration_cross_validate(const model_system *base, sample_set timings, bool corrects);
void validation_free(validation *self);

#endif
