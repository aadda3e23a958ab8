/* `calibrate refit`: fits the constants that a database's systems share, to timings of collectives
 * or to whole runs, such as training steps. Throughout this folder, bad input ends the program. */
#ifndef CALIBRATE_REFIT_JOB_H
#define CALIBRATE_REFIT_JOB_H

#include "common/messages.h"
#include "common/options.h"
#include "common/table.h"
#include "measure/check/samples.h"
#include "measure/csv/csv_file.h"

#define NO_FOLD SIZE_MAX

/* The command's flags, and then what it reads and prints. Runs from one source share a cluster and
 * a harness, so a fair test of the fit leaves them out together. */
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

/* "owner/repository@commit:file" and "https://github.com/owner/repository/issues/1" are both
 * "owner/repository". NULL for words that name no place. */
const char *repository_of(char *source);

/* The header's count if it has no such column. */
size_t column_named(const csv_row *header, const char *name);

/* Sets each sample's fold from the files of --runs. Where they name no repository or address, a run
 * is its own source. */
void sources_assign(refit_job *job);

/* Sets `left_out`, to the source or the run that --leave-out names. */
void sources_choose_left_out(refit_job *job);

/* Each fits the constants that its measurements depend on, writes them, and prints the errors.
 * Collectives move the values whose standing is `fitted`, and runs those that are `tuned`. */
void refit_to_collectives(refit_job *job, char *const *paths, size_t count);
void refit_to_runs(refit_job *job);

#endif
