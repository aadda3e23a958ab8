/* The systems that a plan sets side by side. */
#ifndef FLITWISE_CLI_PLAN_CASES_H
#define FLITWISE_CLI_PLAN_CASES_H

#include "plan_flags.h"

typedef struct plan_case {
    const char *system;
    option_values settings;
    char label[256]; /* the system, and the settings that not every case has */
} plan_case;

/* Each system, with each value of a name that is set more than once, first as it is and then with
 * each what-if. The caller frees the array. NULL if there are too many. */
plan_case *plan_cases_list(const plan_request *request, size_t *count, model_error *error);

#endif
