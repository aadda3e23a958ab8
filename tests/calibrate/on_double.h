/* Runs `calibrate run` on the double in tests/gpu_double. */
#ifndef TESTS_CALIBRATE_ON_DOUBLE_H
#define TESTS_CALIBRATE_ON_DOUBLE_H

#include "calibrate/launch.h"

#define SMALL "--max-bytes 4KiB "

/* Links so slow that 1 MiB reaches the peak bandwidth. */
#define SLOW_LINKS "extends: dgx-h100\nnvlink.link.efficiency: 0.002\n"

/* The settings of a launch in which the double plants the timings of `system`. */
const char *with_double(const char *fault, const char *system);

/* Launches with dgx-h100 planted. */
outcome run_on_double(const char *fault, launch bench);

/* Every timing must be the one that was planted. Returns how many groups there were. */
size_t assert_collectives_are(const char *name);

/* Ends the test program as skipped unless the double was built. */
void require_double(void);

#endif
