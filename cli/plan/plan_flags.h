/* The flags of `flitwise plan`, and what they ask for. */
#ifndef FLITWISE_CLI_PLAN_FLAGS_H
#define FLITWISE_CLI_PLAN_FLAGS_H

#include "common/system_cases.h"
#include "common/table.h"

typedef struct plan_request {
    system_flags systems;
    const char *model;
    const char *batch;
    const char *report;
    model_job job;
    model_layout given;
    size_t top; /* layouts to show for each system */
    bool explain;
    output_format format;
} plan_request;

/* Returns false, having printed the help or a complaint, when the command should end. */
bool plan_request_parse(plan_request *request, int argc, char **argv, int *exit_status);

#endif
