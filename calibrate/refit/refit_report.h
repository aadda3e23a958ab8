/* What `calibrate refit` prints. */
#ifndef CALIBRATE_REFIT_REPORT_H
#define CALIBRATE_REFIT_REPORT_H

#include "common/table.h"
#include "fit/held_out.h"

/* Adds rows with the error of one kernel's timings that were fitted and of those left out, overall,
 * by system and, unless they are for a table, by run. `widths` is NULL unless they were fitted. */
void refit_add_rows(json_t *rows, output_format format, const held_out_list *seen,
                    const held_out_list *unseen, const interval_widths *widths);

void print_refit(output_format format, json_t *rows, bool has_widths);

#endif
