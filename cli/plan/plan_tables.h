/* Printing what plan_result() gives. */
#ifndef FLITWISE_CLI_PLAN_TABLES_H
#define FLITWISE_CLI_PLAN_TABLES_H

#include "common/table.h"

void print_plan(const json_t *result, output_format format);

#endif
