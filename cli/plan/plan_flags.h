/* The flags of `flitwise plan`, and what they ask for. */
#ifndef FLITWISE_CLI_PLAN_FLAGS_H
#define FLITWISE_CLI_PLAN_FLAGS_H

#include "common/options.h"
#include "common/table.h"

typedef struct plan_request {
    option_values systems;
    option_values settings;
    option_values what_ifs;
    const char *model;
    const char *report;
    model_job job;
    model_layout given;
    size_t top; /* layouts to show for each system */
    bool explain;
    output_format format;
} plan_request;

/* Returns false, having printed the help or a complaint, when the command should end. */
bool plan_request_parse(plan_request *request, int argc, char **argv, int *exit_status);

enum {
    MAX_CASES = 64
};

/* One of the cases that a plan compares: a system with some of the --set and --what-if changes. */
typedef struct plan_case {
    const char *system;
    option_values settings;
    char label[256]; /* the system, and the settings that not every case has */
} plan_case;

/* Lists every combination of a --system, one value for each name in --set, and at most one
 * --what-if. The caller frees the array. Returns NULL if there are too many. */
plan_case *plan_cases_list(const plan_request *request, size_t *count, model_error *error);

#endif
