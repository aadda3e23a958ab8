/* What `calibrate fit` prints, and its page. */
#ifndef CALIBRATE_FIT_REPORT_H
#define CALIBRATE_FIT_REPORT_H

#include "common/table.h"
#include "fit/calibrated_file.h"

void print_findings(output_format format, const findings *found, bool with_verdict);

/* Writes the page of --report. `base` is the name or the path by which the base was opened. */
bool fit_page_write(const char *path, const findings *found, base_options base, model_error *error);

#endif
