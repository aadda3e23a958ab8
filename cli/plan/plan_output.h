/* Printing a plan. Each format starts from JSON rows, whose fields docs/formats.md lists. */
#ifndef FLITWISE_CLI_PLAN_OUTPUT_H
#define FLITWISE_CLI_PLAN_OUTPUT_H

#include "plan_result.h"
#include "ranking/output.h"

/* One row, with every field that has a single value. */
json_t *layout_row(const planned_layout *planned);

/* "4.1-5.3 s" */
short_text interval_text(const model_step *step);

/* The heading above the settings, which names the framework. */
const char *settings_title(const planned_layout *planned);

json_t *collective_rows(const planned_layout *planned);
json_t *upgrade_rows(const system_plan *found);

/* All that --format json prints. `explains` adds each layout's collectives. */
json_t *plan_document(const plan_result *result, bool explains);

/* Prints tables for people. `explains` adds the collectives of each system's best layout. */
void print_plan_tables(const plan_result *result, bool explains);

void print_plan_csv(const plan_result *result);

/* Prints each row of --batch with its step. Returns the exit status. */
int print_plan_batch(const plan_request *request);

/* Writes the HTML page of --report. */
bool plan_page_write(const char *path, const plan_result *result, model_error *error);

#endif
