/* Parsing library.correction.curves, a calibration's correction over size. It has a line for each
 * group, such as "all_reduce ranks=16 nodes=2 scale=1.1 from=4096 1.1 1.3 1.2". */
#ifndef LIB_DATABASE_CORRECTION_TEXT_H
#define LIB_DATABASE_CORRECTION_TEXT_H

#include "draft.h"
#include "models/collective/correction.h"

/* Sets `table` to one that the caller frees, or to NULL if the system has none or it is off. `base`
 * is NULL, or the table of the system that this one is derived from, which is copied unless the
 * curves were set after `base_setting_count` settings. */
model_status correction_read(const draft *state, const correction *base, int base_setting_count,
                             correction **table, model_error *error);

#endif
