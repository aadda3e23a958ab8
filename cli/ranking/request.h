/* The flags of a command that ranks the layouts of a model on some systems: `plan` or `serve`. */
#ifndef FLITWISE_CLI_RANKING_REQUEST_H
#define FLITWISE_CLI_RANKING_REQUEST_H

#include "common/system_cases.h"
#include "common/table.h"

enum {
    MAX_CASES = 64
};

typedef struct ranking_request {
    system_flags systems;
    const char *model;
    const char *batch;
    const char *measured;
    const char *report;
    size_t top; /* layouts to show for each system */
    bool explain;
    output_format format;
} ranking_request;

typedef struct count_list {
    int values[MAX_CASES]; /* rising, and all different */
    size_t count;
} count_list;

/* What sets one such command apart. Each struct starts from its _INIT macro. */
typedef struct ranking_command {
    const char *usage;
    const char *description;
    const input_field *job_fields;
    void *job;
    const input_field *layout_fields;
    void *layout;
    count_list *gpu_counts; /* if this is not NULL, --gpus takes a list, which goes here */
} ranking_command;

/* Returns false, having printed the help or a complaint, when the command should end. */
bool ranking_request_parse(ranking_request *request, const ranking_command *command, int argc,
                           char **argv, int *exit_status);

#endif
