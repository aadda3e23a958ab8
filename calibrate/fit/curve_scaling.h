/* How a group's correction over size carries to other groups, as judged by how well the residuals
 * of the measured groups agree with each other. */
#ifndef CALIBRATE_CURVE_SCALING_H
#define CALIBRATE_CURVE_SCALING_H

#include "fit/size_curve.h"

typedef struct curve_scaling {
    bool follows_total_size; /* if not, it follows the size per rank */
    int reach_octaves;       /* the doublings of the nodes over which it fades to nothing */
} curve_scaling;

/* Curves scale alike if they are of one operation, and both within a node or both across nodes. */
bool curves_scale_alike(const size_curve *first, const size_curve *second);

/* The scaling of `own`, from all the curves that scale like it. */
curve_scaling curve_scaling_fit(const size_curve *curves, size_t count, const size_curve *own);

#endif
