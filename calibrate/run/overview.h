/* The tables that `calibrate run` prints on standard output. */
#ifndef CALIBRATE_OVERVIEW_H
#define CALIBRATE_OVERVIEW_H

#include "run/description.h"
#include "run/plan.h"

/* For --dry-run: the hardware, the base, the tasks and their time. */
void overview_print_plan(const session *run, const description *found, const plan *tasks,
                         double expected_s);

/* The hardware, and the latency and peak rate of copies, RDMA writes and kernel launches. */
void overview_print_results(const session *run);

/* The nodes, rails and GPUs that were found to be slow, if any. */
void overview_print_slow(const record *results);

#endif
