/* Shrinkage of fitted constants toward the base's values. Part of any group's error is the model's
 * own and differs from group to group. Constants that follow it on a few groups mispredict larger
 * ones, so that part is left to the correction over size, which fades with distance. */
#ifndef CALIBRATE_SHRINKAGE_H
#define CALIBRATE_SHRINKAGE_H

#include "fit/problem.h"

/* Takes back part of each move that selection_fit() made, and less the more node counts were timed.
 * A loss is fitted again, in full. Returns false, and changes nothing, if the fit leaves only
 * noise. */
bool shrinkage_apply(fit_problem *problem);

#endif
