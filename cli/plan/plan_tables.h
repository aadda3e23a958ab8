/* Printing a plan on standard output, as tables for people or as CSV. */
#ifndef FLITWISE_CLI_PLAN_TABLES_H
#define FLITWISE_CLI_PLAN_TABLES_H

#include "plan_result.h"

/* `explains` adds the collectives of each system's best layout. */
void print_plan_tables(const plan_result *result, bool explains);

/* The notes on the model go to standard error, since CSV has no place for them. */
void print_plan_csv(const plan_result *result);

#endif
