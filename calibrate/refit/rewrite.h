/* Writing fitted values back into a database's files, which keep their comments and layout. */
#ifndef CALIBRATE_REWRITE_H
#define CALIBRATE_REWRITE_H

#include "refit/database.h"

typedef struct rewrite_request {
    const interval_widths *widths; /* NULL to leave the interval alone */
    bool records_evidence;
    size_t left_out;    /* the fold whose timings are no evidence */
    const char *folder; /* if not NULL, a copy of the whole database goes there */
    bool force;
} rewrite_request;

/* Writes the free constants, and what else is requested. */
bool database_rewrite(const database *self, const rewrite_request *request, model_error *error);

#endif
