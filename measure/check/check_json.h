/* The result of a check as JSON, which the tables, the page and Python are all made from. */
#ifndef MEASURE_CHECK_JSON_H
#define MEASURE_CHECK_JSON_H

#include "measure/check/check.h"
#include "measure/support/json_values.h"

json_t *curve_rows(const verdict *judged);
json_t *cause_rows(const diagnosis *result);

/* An object with `verdict`, `causes`, `curves`, `headline`, `system`, `found` and `assumed`. */
json_t *check_json(const check_result *result);

#endif
