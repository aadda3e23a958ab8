/* A run's record, as tables on standard output. */
#ifndef CALIBRATE_OVERVIEW_H
#define CALIBRATE_OVERVIEW_H

#include "run/description.h"

/* For --dry-run: the hardware, the base, the tasks and their time. */
void overview_print_plan(const session *run, const description *found, double expected_s);

/* The hardware, and the curves that `check` may not show. */
void overview_print_results(const record *results);

/* The nodes, rails and GPUs that were found to be slow, if any. */
void overview_print_slow(const record *results);

#endif
