/* Checks of a loaded system that involve several keys, such as that each tier's size divides the
 * next. */
#ifndef LIB_DATABASE_CONSISTENCY_H
#define LIB_DATABASE_CONSISTENCY_H

#include "draft.h"

model_status check_link(const draft *state, int section, model_error *error);

/* The tiers must already be sorted, innermost first. */
model_status check_system(const draft *state, model_error *error);

#endif
