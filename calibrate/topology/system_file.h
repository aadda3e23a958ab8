/* `calibrate topology`: a system file that describes the GPUs, links and NICs found in one node. */
#ifndef CALIBRATE_SYSTEM_FILE_H
#define CALIBRATE_SYSTEM_FILE_H

#include "topology/system_plan.h"

/* What `calibrate run` knows of the GPUs beyond one node's topology. */
typedef struct run_facts {
    const char *device_name;
    int64_t memory_bytes; /* the least of any GPU */
    domain_facts domain;
    const name_list *settings; /* "NAME=VALUE" lines to add */
} run_facts;

typedef struct system_request {
    const node_facts *node;
    const char *base;         /* a name or a path; NULL for the nearest stock system */
    const name_list *sources; /* the input files, named in the file's `source` */
    bool is_for_run;      /* for `calibrate run`: name it BASE-as-found, and print no warnings */
    const run_facts *run; /* NULL unless a run has found GPUs */
} system_request;

/* An output_writer, given a system_request. Writes a file that extends the base, after checking
 * that it opens. The assumptions go into its `note`, and are printed as warnings. */
bool system_file_write(FILE *out, void *context, model_error *error);

#endif
