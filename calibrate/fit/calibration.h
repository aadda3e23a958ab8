/* One system fitted to its timings: the links, the library, its correction over size, and the
 * kernels. */
#ifndef CALIBRATE_CALIBRATION_H
#define CALIBRATE_CALIBRATION_H

#include "fit/held_out.h"
#include "fit/nic_count.h"
#include "fit/problem.h"
#include "measure/check/sample_set.h"
#include "models/collective/kernel.h"

enum {
    STAGE_LINKS,
    STAGE_LIBRARY,
    STAGE_KERNELS,
    STAGE_COUNT
};

typedef struct calibration {
    fit_problem stages[STAGE_COUNT];   /* each with one block */
    model_system *starts[STAGE_COUNT]; /* the system that each stage starts from */
    nic_count nics;                    /* if proven, the library stage starts from that count */
    model_system *uncorrected;         /* the base with the fitted constants */
    bool needs_correction;             /* the constants leave more than noise, and were shrunk */
    char *correction;                  /* library.correction.curves, a line each; or NULL */
    model_system *system;              /* the final system, with the correction too */
} calibration;

/* `corrects` asks for the correction. The result keeps pointing into `timings`, whose weights it
 * sets. */
calibration calibration_fit(const model_system *base, sample_set timings, bool corrects);
void calibration_drop_correction(calibration *self);
void calibration_free(calibration *self);

/* The systems whose errors a cross-validation compares. */
enum {
    VARIANT_BASE,
    VARIANT_UNCORRECTED,
    VARIANT_FINAL,
    VARIANT_COUNT
};

/* Leaves out every fourth size of each curve in turn, and adds each variant's predictions of those
 * to `unseen`. Link timings are predicted only if there are no collectives. It sets the timings'
 * folds. */
void calibration_cross_validate(const model_system *base, sample_set timings, bool corrects,
                                held_out_list unseen[VARIANT_COUNT]);

#endif
