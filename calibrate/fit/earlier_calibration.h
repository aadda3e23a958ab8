/* What a fit takes over from a base that is itself a calibration. */
#ifndef CALIBRATE_EARLIER_CALIBRATION_H
#define CALIBRATE_EARLIER_CALIBRATION_H

#include "measure/check/samples.h"

/* Whether the system, or one that it extends, was fitted to degraded timings. */
bool calibration_was_degraded(const model_system *system);

/* The base's own timings are gone, so its predictions stand in for them: one at each power of two
 * at which it calls a group measured, outside the sizes that `timed` has for that group. There are
 * none for a preset or a degraded base. The caller frees `items`. */
sample_span earlier_timings(const model_system *base, sample_span timed);

#endif
