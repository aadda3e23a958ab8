/* `calibrate refit`: fits the constants that a database's systems share, to timings of collectives
 * or to whole runs, such as training steps. */
#ifndef CALIBRATE_REFIT_H
#define CALIBRATE_REFIT_H

#include "common/options.h"
#include "common/table.h"
#include "measure/check/samples.h"

#define NO_FOLD SIZE_MAX

/* The command's flags, and then what it reads and prints. */
typedef struct refit_job {
    const char *hwdb;
    const char *system;
    const char *leave_out;
    const char *output;
    option_values runs;
    option_values only;
    option_values steps;
    option_values serving;
    import_hints hints;
    output_format format;
    bool cross_validate;
    bool force;

    sample_list samples; /* each one's fold is its position in `sources` */
    name_list sources;
    size_t left_out; /* the fold of --leave-out, or NO_FOLD */
    json_t *rows;    /* of the report */
} refit_job;

/* Each fits the constants that its measurements depend on, writes them, and prints the errors.
 * Collectives move the values whose standing is `fitted`, and runs those that are `tuned`. */
bool refit_to_collectives(refit_job *job, char *const *paths, size_t count, model_error *error);
bool refit_to_runs(refit_job *job, model_error *error);

#endif
