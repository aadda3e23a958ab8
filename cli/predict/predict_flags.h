/* The command line of predict. */
#ifndef FLITWISE_CLI_PREDICT_FLAGS_H
#define FLITWISE_CLI_PREDICT_FLAGS_H

#include "common/field_flags.h"
#include "common/system_cases.h"

/* As typed; NULL where not given. */
typedef struct predict_flags {
    system_flags systems;
    field_flags query;
    option_values kernels;
    const char *min_bytes;
    const char *max_bytes;
    const char *step_factor;
    const char *mesh;
    const char *dimension;
    const char *rank_list;
    const char *traffic;
    const char *batch;
    const char *format;
    const char *report;
    bool explain;
} predict_flags;

/* Returns false when the command should end with `exit_status`. */
bool predict_flags_parse(predict_flags *flags, int argc, char **argv, int *exit_status);

#endif
