/* The page of plan --report. */
#ifndef FLITWISE_CLI_PLAN_PAGE_H
#define FLITWISE_CLI_PLAN_PAGE_H

#include "common/table.h"

/* `result` is from plan_result(). */
bool plan_page_write(const char *path, const json_t *result, model_error *error);

#endif
