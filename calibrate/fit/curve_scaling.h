/* At which sizes a group's correction applies to other groups: at the same total size, or at the
 * same size per rank. */
#ifndef CALIBRATE_CURVE_SCALING_H
#define CALIBRATE_CURVE_SCALING_H

#include "fit/size_curve.h"

/* Curves scale alike if they are of one operation, and both within a node or both across nodes. */
bool curves_scale_alike(const size_curve *first, const size_curve *second);

/* Whether the residuals of the curves that scale like `own` line up by total size. Where they do
 * not tell, the operation's usual algorithm decides. */
bool curves_follow_total_size(const size_curve *curves, size_t count, const size_curve *own);

#endif
