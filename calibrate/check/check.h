/* `calibrate check`, for any command that holds timings. */
#ifndef CALIBRATE_CHECK_H
#define CALIBRATE_CHECK_H

#include "common/table.h"
#include "measure/check/causes.h"

/* Prints each curve against what the system should give, the verdict and, if that is "degraded",
 * the likely causes. */
health check_timings(const model_system *system, evidence timings, output_format format);

/* The likely causes and the table of curves, as sections of a page. */
void check_print_page_tables(FILE *out, const model_system *system, const verdict *judged,
                             const cause_list *causes);

#endif
