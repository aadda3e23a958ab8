/* Writing fitted values back into a database's files, which keep their comments and layout. */
#ifndef CALIBRATE_REWRITE_H
#define CALIBRATE_REWRITE_H

#include "refit/database.h"

/* Writes the free constants, in place or, with --output, into a copy of the whole database.
 * `evidence` is NULL, or has for each file NULL or the YAML that replaces its evidence. */
bool database_rewrite(const database *self, const refit_job *job, char *const *evidence,
                      model_error *error);

#endif
