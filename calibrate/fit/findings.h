/* What a calibration found, for its file and its report alike. */
#ifndef CALIBRATE_FINDINGS_H
#define CALIBRATE_FINDINGS_H

#include "fit/advice.h"
#include "fit/calibration.h"
#include "measure/check/diagnosis.h"

typedef enum constant_fate {
    FATE_MOVED,
    FATE_CONFIRMED, /* the timings pin it down, near the base's value */
    FATE_UNIDENTIFIED
} constant_fate;

typedef struct constant_finding {
    const constant *which;
    constant_fate fate;
    double base_value;
    double value;
    double uncertainty; /* one standard deviation, as a share of the value */
} constant_finding;

/* Mean errors on timings left out of the fit. */
typedef struct validated_errors {
    double base;
    double physical;
    double calibrated;
} validated_errors;

typedef struct findings {
    const model_system *base;
    sample_set timings;
    diagnosis against_base;
    calibration fitted;
    validated_errors errors;
    interval_widths widths; /* of use only if there are collectives */
    constant_finding *constants;
    size_t constant_count;
    advice next;
} findings;

/* Checks, cross-validates and fits. */
findings findings_create(const model_system *base, sample_set timings, bool corrects,
                         bool with_causes);
void findings_free(findings *self);

/* Sentences on the verdict, the errors and the next measurement, a line each. */
void findings_print_summary(const findings *self, FILE *out);

/* The same without the verdict. */
void findings_print_gains(const findings *self, FILE *out);

#endif
