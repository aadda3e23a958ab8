/* What `calibrate refit` prints. */
#ifndef CALIBRATE_REFIT_REPORT_H
#define CALIBRATE_REFIT_REPORT_H

#include "common/table.h"
#include "fit/forecasts.h"

/* The error of the timings that were fitted and of those left out, overall, by system and by run.
 * `widths` is NULL unless they were fitted too. */
void print_refit(output_format format, const forecast_list *seen, const forecast_list *unseen,
                 const interval_widths *widths);

#endif
