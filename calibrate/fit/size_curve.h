/* One group's timings, completed to a time for every octave of size. */
#ifndef CALIBRATE_SIZE_CURVE_H
#define CALIBRATE_SIZE_CURVE_H

#include "measure/check/samples.h"

enum {
    MAX_KNOTS = 51
};

/* Knot i is at first_bytes x 2^i. */
typedef struct size_curve {
    sample like; /* its query */
    int64_t first_bytes;
    int knot_count;
    bool is_measured[MAX_KNOTS];
    double physical_s[MAX_KNOTS];
    double time_s[MAX_KNOTS];
} size_curve;

double size_curve_physical_s(const size_curve *curve, const model_system *physical, double bytes);

/* Fills the knots between the measured ones from the curve's own timings. False if it has too
 * few sizes. */
bool size_curve_build(size_curve *curve, const model_system *physical, sample_span samples);

/* A copy of curves[index], whose unmeasured knots also follow the bends of groups that were
 * measured there, and whose times never fall. */
size_curve size_curve_refine(const size_curve *curves, size_t count, size_t index);

#endif
