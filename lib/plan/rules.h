/* The rules that make a layout possible. A field that is 0 is open: it is still to be chosen. */
#ifndef LIB_PLAN_RULES_H
#define LIB_PLAN_RULES_H

#include "models/training/job.h"

/* Fails if the fields that are set break a rule, whatever is chosen for the open ones. */
model_status layout_check(const training_job *job, const model_layout *layout, model_error *error);

#endif
