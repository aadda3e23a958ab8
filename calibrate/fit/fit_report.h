/* What `calibrate fit` tells its user: warnings, a report and a page. */
#ifndef CALIBRATE_FIT_REPORT_H
#define CALIBRATE_FIT_REPORT_H

#include "common/table.h"
#include "fit/calibration.h"

/* Warns of a doubtful base, and of curves that the fit does not follow. `base_name` is as the user
 * gave it. */
void fit_warn(const calibration *found, const char *base_name);

/* Sentences on the verdict, the errors and the next measurement, a line each. */
void fit_print_summary(const calibration *found, bool with_verdict, FILE *out);

void fit_print_report(output_format format, const calibration *found, bool with_verdict);

/* Writes the page of --report. `calibrated` is the system of the calibration's file. */
bool fit_page_write(const char *path, const calibration *found, const model_system *calibrated,
                    model_error *error);

#endif
