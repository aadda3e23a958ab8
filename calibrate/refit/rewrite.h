/* Writing fitted values back into a database's files, which keep their comments and layout. */
#ifndef CALIBRATE_REWRITE_H
#define CALIBRATE_REWRITE_H

#include "refit/database.h"

/* Writes the free constants and any new evidence, in place or, with --output, into a copy of the
 * whole database. */
void database_rewrite(const database *self, const refit_job *job);

#endif
