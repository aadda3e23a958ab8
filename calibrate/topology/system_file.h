/* Writes a node's facts as a system file. */
#ifndef CALIBRATE_SYSTEM_FILE_H
#define CALIBRATE_SYSTEM_FILE_H

#include "measure/support/names.h"
#include "measure/topology/node_facts.h"

typedef struct system_request {
    const node_facts *node;
    const char *base;         /* a name or a path; NULL for the nearest stock system */
    const name_list *sources; /* to credit */
    bool is_of_a_run;         /* it is then named after its base, and nothing is printed */
} system_request;

/* The file extends the base, and is known to open. What was assumed goes into its note, and is
 * warned of. */
bool system_file_write(FILE *out, const system_request *request, model_error *error);

#endif
