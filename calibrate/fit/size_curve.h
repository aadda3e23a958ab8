/* One group's timings, interpolated to a time at every doubling of the size. */
#ifndef CALIBRATE_SIZE_CURVE_H
#define CALIBRATE_SIZE_CURVE_H

#include "measure/check/samples.h"

enum {
    MIN_MEASURED_KNOTS = 3,
    MAX_KNOTS = 51
};

/* Knot i is at first_bytes x 2^i. */
typedef struct size_curve {
    sample like; /* one of the samples, for its query and its nodes */
    int64_t first_bytes;
    int knot_count;
    bool is_measured[MAX_KNOTS];
    double model_s[MAX_KNOTS]; /* the model's time, without any correction */
    double time_s[MAX_KNOTS];  /* measured or interpolated */
} size_curve;

/* The model's time for the curve's query at any size. */
double size_curve_model_s(const size_curve *curve, const model_system *uncorrected, double bytes);

/* log(time / the model's time) at a knot. */
double size_curve_residual(const size_curve *curve, int knot);

/* What to add to a knot of `from` for the knot of `to` at the same total size, or else at the same
 * size per rank. */
int size_curve_shift(const size_curve *from, const size_curve *to, bool at_total_size);

/* Fills the knots between the measured ones from the curve's own timings. False if it has too
 * few sizes. */
bool size_curve_build(size_curve *curve, const model_system *uncorrected, sample_span samples);

/* A copy of curves[index], whose unmeasured knots also follow the curvature of similar groups that
 * were measured there, and whose times never fall. */
size_curve size_curve_refine(const size_curve *curves, size_t count, size_t index);

#endif
