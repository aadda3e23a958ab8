/* Who measured each run. Runs from one source share a cluster and a harness, so a fair test of
 * the fit leaves them out together. */
#ifndef CALIBRATE_SOURCES_H
#define CALIBRATE_SOURCES_H

#include "common/options.h"
#include "measure/check/samples.h"
#include "measure/csv/csv_file.h"

/* "owner/repository@commit:file" and "https://github.com/owner/repository/issues/1" are both
 * "owner/repository". NULL for words that name no place. */
const char *repository_of(char *source);

/* The header's count if it has no such column. */
size_t column_named(const csv_row *header, const char *name);

/* Sets each sample's fold to its source's position in `sources`. Each of `paths` is CSV with the
 * columns `run` and `source`. Where they name no repository or address, the run is its own. */
bool sources_assign(sample_span samples, const option_values *paths, name_list *sources,
                    model_error *error);

/* The fold of the source, or of the run, with that name. */
bool sources_find(sample_span samples, const name_list *sources, const char *name, size_t *fold,
                  model_error *error);

#endif
