/* Writing fitted values back into a database's files, which keep their comments and layout. */
#ifndef CALIBRATE_REWRITE_H
#define CALIBRATE_REWRITE_H

#include "refit/database.h"

/* Writes the free constants, and `widths` unless it is NULL. If `folder` is not NULL, a copy of
 * the whole database goes there and the original stays. */
bool database_rewrite(const database *self, const interval_widths *widths, const char *folder,
                      bool force, model_error *error);

#endif
