/* The rules that make a layout possible. A field that is 0 is open: it is still to be chosen. */
#ifndef LIB_PLAN_RULES_H
#define LIB_PLAN_RULES_H

#include "models/training/job.h"

/* Fails if the fields that are set break a rule, whatever is chosen for the open ones. */
model_status layout_check(const training_job *job, const model_layout *layout, model_error *error);

/* Sets each of tp, pp, vp, cp, ep and the micro-batch to 1 if it is open. */
void layout_default_degrees(model_layout *layout);

/* Sets dp, sequence_parallel and cp_exchange in a checked layout whose tp, pp and cp are set. An
 * open cp_exchange becomes a ring. Returns whether an all-to-all should be tried as well. */
bool layout_complete(const training_job *job, model_layout *layout);

#endif
