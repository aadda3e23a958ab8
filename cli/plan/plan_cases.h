/* The cases that a plan compares: each is a system with some of the --set and --what-if changes. */
#ifndef FLITWISE_CLI_PLAN_CASES_H
#define FLITWISE_CLI_PLAN_CASES_H

#include "plan_flags.h"

enum {
    MAX_CASES = 64
};

typedef struct plan_case {
    const char *system;
    option_values settings;
    char label[256]; /* the system, and the settings that not every case has */
} plan_case;

/* Lists every combination of a --system, one value for each name in --set, and at most one
 * --what-if. The caller frees the array. Returns NULL if there are too many. */
plan_case *plan_cases_list(const plan_request *request, size_t *count, model_error *error);

#endif
