/* Faults that show in the shape of the timings, whatever the system. */
#ifndef MEASURE_PATTERNS_H
#define MEASURE_PATTERNS_H

#include "measure/check/causes.h"

/* Finds a collapse above some size, and a GPU or a port that is slower than its peers. Adds each as
 * one cause, and marks the curves that it explains as degraded. */
void diagnosis_add_patterns(diagnosis *self);

#endif
