/* The evidence of a database's systems, from the timings that a fit saw. */
#ifndef CALIBRATE_STOCK_EVIDENCE_H
#define CALIBRATE_STOCK_EVIDENCE_H

#include "fit/evidence_record.h"
#include "fit/problem.h"

/* The evidence of a system without the fold `left_out`. The system's timings are those of the block
 * that has its name, if any. With none it is `extrapolated` if another system with the same
 * innermost link has some, and otherwise `specification`. */
evidence_record stock_evidence(const fit_problem *problem, const model_system *system,
                               size_t left_out);

/* The lines of a kernel's `timed` key without the fold `left_out`, for all of the problem's
 * systems. The caller frees them. */
char *stock_kernel_timings(const fit_problem *problem, size_t left_out);

#endif
