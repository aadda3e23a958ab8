/* `calibrate run`, from joining the other ranks to the fitted system. */
#ifndef CALIBRATE_RUN_H
#define CALIBRATE_RUN_H

#include "run/session.h"

/* Returns the exit status. Only rank 0 prints. */
int run_probes(const run_options *options);

#endif
