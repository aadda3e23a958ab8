/* From a run's timings to its verdict and its fitted systems. Only rank 0 does this. */
#ifndef CALIBRATE_CONCLUSION_H
#define CALIBRATE_CONCLUSION_H

#include "run/description.h"

typedef struct fit_target {
    file_path base; /* or a name */
    file_path output;
} fit_target;

/* The machine's own system; and, if that is not MPI's but MPI is measured, one of the hosts. */
typedef struct fit_targets {
    fit_target items[2];
    size_t count;
} fit_targets;

/* Chooses them, and writes the bases that --base does not name. */
bool targets_write_bases(fit_targets *self, const session *run, const description *found,
                         model_error *error);

/* Prints the results. Where the timings do not allow a fit, it says why and writes a system that
 * only extends its base. Returns the exit status. */
int conclude(const run_options *options, const record *results, const fit_targets *targets);

#endif
