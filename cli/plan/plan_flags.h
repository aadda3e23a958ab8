/* The flags of `flitwise plan`, and what they ask for. */
#ifndef FLITWISE_CLI_PLAN_FLAGS_H
#define FLITWISE_CLI_PLAN_FLAGS_H

#include "ranking/request.h"

typedef struct plan_request {
    ranking_request flags;
    count_list gpu_counts;
    model_job job;
    model_layout given;
} plan_request;

/* Returns false, having printed the help or a complaint, when the command should end. */
bool plan_request_parse(plan_request *request, int argc, char **argv, int *exit_status);

#endif
