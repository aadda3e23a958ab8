/* The rules that span several keys of a description. */
#ifndef LIB_CONSISTENCY_H
#define LIB_CONSISTENCY_H

#include "draft.h"

model_status check_link(const draft *state, int section, model_error *error);

/* The tiers are already in order. */
model_status check_system(const draft *state, model_error *error);

#endif
