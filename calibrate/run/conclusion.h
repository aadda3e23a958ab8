/* The end of a run, on rank 0: checks the timings for faults, and fits system files to them. */
#ifndef CALIBRATE_CONCLUSION_H
#define CALIBRATE_CONCLUSION_H

#include "common/options.h"
#include "run/description.h"

typedef struct fit_target {
    file_path base; /* the system that the fit starts from, as a path or a name */
    file_path output;
    option_values settings; /* to apply to a --base; a base that the run writes has them in it */
} fit_target;

/* items[0] is the machine's main system. items[1] describes MPI on host memory, and exists only if
 * MPI was measured and the main system's library is not MPI. */
typedef struct fit_targets {
    fit_target items[2];
    size_t count;
} fit_targets;

/* Fills in the targets, and writes a base file for each one that --base does not cover. */
bool targets_write_bases(fit_targets *self, const session *run, const description *found,
                         model_error *error);

/* Prints the results. Where the timings do not allow a fit, it says why and writes a system that
 * only extends its base. Returns the exit status. */
int conclude(const session *run, const fit_targets *targets);

#endif
