/* Reading library.correction.curves. */
#ifndef LIB_CORRECTION_TEXT_H
#define LIB_CORRECTION_TEXT_H

#include "draft.h"
#include "models/collective/correction.h"

/* Sets `table` to one that the caller frees, or to NULL if the system has none or it is off. */
model_status correction_read(const draft *state, correction **table, model_error *error);

#endif
