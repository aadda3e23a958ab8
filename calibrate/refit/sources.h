/* Who measured each run. Runs from one source share a cluster and a harness, so a fair test of
 * the fit leaves them out together. */
#ifndef CALIBRATE_SOURCES_H
#define CALIBRATE_SOURCES_H

#include "measure/csv/csv_file.h"
#include "refit/refit.h"

/* "owner/repository@commit:file" and "https://github.com/owner/repository/issues/1" are both
 * "owner/repository". NULL for words that name no place. */
const char *repository_of(char *source);

/* The header's count if it has no such column. */
size_t column_named(const csv_row *header, const char *name);

/* Sets each sample's fold from the files of --runs. Where they name no repository or address, a run
 * is its own source. */
bool sources_assign(refit_job *job, model_error *error);

/* Sets `left_out`, to the source or the run that --leave-out names. */
bool sources_choose_left_out(refit_job *job, model_error *error);

#endif
