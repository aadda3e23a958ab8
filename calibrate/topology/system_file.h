/* Writes a system file that describes the GPUs, links and NICs found in one node. */
#ifndef CALIBRATE_SYSTEM_FILE_H
#define CALIBRATE_SYSTEM_FILE_H

#include "measure/support/names.h"
#include "measure/topology/node_facts.h"

typedef struct system_request {
    const node_facts *node;
    const char *base;         /* a name or a path; NULL for the nearest stock system */
    const name_list *sources; /* the input files, named in the file's `source` */
    bool is_for_run; /* for `calibrate run`: name it BASE-as-found, and print no warnings */
} system_request;

/* Writes a file that extends the base, after checking that it opens. The assumptions go into its
 * `note`, and are printed as warnings. */
bool system_file_write(FILE *out, const system_request *request, model_error *error);

#endif
