/* A plan as JSON rows, from which each format is printed. docs/commands.md lists their fields. */
#ifndef FLITWISE_CLI_PLAN_ROWS_H
#define FLITWISE_CLI_PLAN_ROWS_H

#include "plan_result.h"

/* One row, with every field that has a single value. */
json_t *layout_row(const planned_layout *planned, const model_job *job);

json_t *collective_rows(const planned_layout *planned);
json_t *upgrade_rows(const system_plan *found);

/* All that --format json prints. `explains` adds each layout's collectives. */
json_t *plan_document(const plan_result *result, bool explains);

#endif
