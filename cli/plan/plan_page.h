/* The HTML page of `flitwise plan --report`. */
#ifndef FLITWISE_CLI_PLAN_PAGE_H
#define FLITWISE_CLI_PLAN_PAGE_H

#include "plan_result.h"

bool plan_page_write(const char *path, const plan_result *result, model_error *error);

#endif
