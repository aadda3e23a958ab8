/* What `calibrate refit` prints. */
#ifndef CALIBRATE_REFIT_REPORT_H
#define CALIBRATE_REFIT_REPORT_H

#include "common/table.h"
#include "fit/held_out.h"

/* The error of the timings that were fitted and of those left out, overall, by system and by run.
 * `widths` is NULL unless they were fitted too. */
void print_refit(output_format format, const held_out_list *seen, const held_out_list *unseen,
                 const interval_widths *widths);

#endif
