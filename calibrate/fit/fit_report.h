/* What `calibrate fit` prints. */
#ifndef CALIBRATE_FIT_REPORT_H
#define CALIBRATE_FIT_REPORT_H

#include "common/table.h"
#include "fit/findings.h"

void print_findings(output_format format, const findings *found);

#endif
