/* A plan's whole result, as the JSON that --format json prints and the other formats draw on. */
#ifndef FLITWISE_CLI_PLAN_RESULT_H
#define FLITWISE_CLI_PLAN_RESULT_H

#include "plan_flags.h"

/* {"model", "job", "layouts", "systems"}, as docs/commands.md describes. NULL on failure. */
json_t *plan_result(const plan_request *request, model_error *error);

#endif
