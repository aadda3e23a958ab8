/* One system fitted to its timings: the links, the library, its correction over size, and the
 * kernels. */
#ifndef CALIBRATE_CALIBRATION_H
#define CALIBRATE_CALIBRATION_H

#include "fit/faults.h"
#include "fit/held_out.h"
#include "measure/check/diagnosis.h"
#include "models/collective/kernel.h"

/* The systems whose errors a cross-validation compares. */
enum {
    VARIANT_BASE,
    VARIANT_UNCORRECTED,
    VARIANT_FINAL,
    VARIANT_COUNT
};

/* The caller sets the first three members, and zeroes the rest. */
typedef struct calibration {
    const model_system *base;
    sample_set timings; /* the fit sets their weights and folds */
    bool corrects;      /* allows a correction over size */

    sample_span earlier; /* stand for the timings behind the base; no fold leaves them out */
    sample_span library; /* those and the library's timings, sorted by curve */
    nic_count nics;
    bool needs_correction; /* the constants leave more than noise, and were shrunk */
    char *correction;      /* library.correction.curves, a line each; or NULL */
    model_system *system;  /* the base with the fitted constants and the correction */

    bool is_fold; /* one fit of the cross-validation, which leaves the members below unset */
    verdict against_base;
    constant *constants; /* those that are free have moved */
    size_t constant_count;
    double errors[VARIANT_COUNT];         /* mean errors on timings left out of the fit */
    interval_widths widths[KERNEL_COUNT]; /* of use only for those that were timed */
    model_query next_sweep; /* what to measure next; it has no ranks if there is no advice */
} calibration;

/* Checks the timings against the base, fits and cross-validates. `with_causes` ranks every fault in
 * the check, which takes longer. */
void calibration_run(calibration *self, bool with_causes);
void calibration_free(calibration *self);

#endif
