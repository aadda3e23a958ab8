/* What rank 0 makes of a run: the base systems that it starts from, the verdict on its timings, and
 * the systems that are fitted to them. */
#ifndef CALIBRATE_CONCLUSION_H
#define CALIBRATE_CONCLUSION_H

#include "run/description.h"

/* For --dry-run: prints the hardware, the base, the tasks and their time. */
void print_dry_run(const session *run, const description *found, double expected_s);

/* Writes a base file for each system that --base does not cover, and opens `run->base`. */
bool bases_prepare(session *run, description found, model_error *error);

/* Says how to fit the timings of a run that ends early. */
model_error advice_on_fitting(const session *run);

/* Prints the results. Where the timings do not allow a fit, it says why and writes a system that
 * only extends its base. Returns the exit status. */
int conclude(const session *run);

#endif
