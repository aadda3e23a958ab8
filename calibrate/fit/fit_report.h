/* What `calibrate fit` prints. */
#ifndef CALIBRATE_FIT_REPORT_H
#define CALIBRATE_FIT_REPORT_H

#include "common/table.h"
#include "fit/findings.h"

enum {
    MOVED_COLUMN_COUNT = 4
};
extern const table_column moved_columns[MOVED_COLUMN_COUNT];

/* The parameters that moved, as people read them. */
json_t *moved_rows(const findings *found);

void print_findings(output_format format, const findings *found, bool with_verdict);

#endif
