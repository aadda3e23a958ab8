/* What a calibration found, for its file and its report alike. */
#ifndef CALIBRATE_FINDINGS_H
#define CALIBRATE_FINDINGS_H

#include "fit/calibration.h"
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

typedef struct findings {
    const model_system *base;
    sample_set timings;
    diagnosis against_base;
    calibration fitted;
    double errors[VARIANT_COUNT];         /* mean errors on timings left out of the fit */
    interval_widths widths[KERNEL_COUNT]; /* of use only for those that were timed */
    constant *constants;                  /* of every stage; those that are free have moved */
    size_t constant_count;
    model_query next_sweep; /* what to measure next; it has no ranks if there is no advice */
} findings;

/* Checks the timings against the base, cross-validates and fits. `corrects` allows a correction
 * over size. `with_causes` ranks every fault in the check, which takes longer. */
findings findings_create(const model_system *base, sample_set timings, bool corrects,
                         bool with_causes);
void findings_free(findings *self);

/* Whether the base has the lower error on timings left out of the fit. */
bool findings_base_is_better(const findings *self);

/* Sentences on the verdict, the errors and the next measurement, a line each. */
void findings_print_summary(const findings *self, bool with_verdict, FILE *out);

#endif
