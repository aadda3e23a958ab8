/* What is tried for the fields that a layout leaves open. A set has a bit for each enum value. */
#ifndef LIB_PLAN_CHOICES_H
#define LIB_PLAN_CHOICES_H

#include "models/training/job.h"

/* Runs the next statement with `variable` set to each value in a set, in rising order. */
#define FOR_EACH_IN(variable, set)       EACH_BIT_AT(variable, set, __LINE__)
#define EACH_BIT_AT(variable, set, line) EACH_BIT(variable, set, line)
#define EACH_BIT(variable, set, line)                                                              \
    for (unsigned left_##line = (set);                                                             \
         left_##line && ((variable) = __builtin_ctz(left_##line), true);                           \
         left_##line &= left_##line - 1)

/* Whether the degrees, the micro-batch, zero and recompute are all given, or have only one possible
 * value. Then the caller means one layout, so the other fields take their defaults. */
bool layout_is_given_in_full(const training_job *job, const model_layout *layout);

/* Gives etp, replicas, ep_overlap and a schedule that is left to the framework their defaults. */
void layout_default_options(model_layout *layout);

/* Sets each of tp, pp, vp, cp, ep and the micro-batch to 1 if it is open. */
void layout_default_degrees(model_layout *layout);

/* Sets dp and sequence_parallel in a checked layout whose tp, pp and cp are set. The dispatch stays
 * open, for the quicker, only if the framework has both. */
void layout_complete(const training_job *job, model_layout *layout);

unsigned schedules_to_try(const training_job *job, const model_layout *layout);

/* For a completed layout: those exchanges that the framework would run, or else its usual one.
 * Unless `tries_all`, an all-gather is tried only in a framework that has no ring. */
unsigned cp_exchanges_to_try(const training_job *job, const model_layout *layout, bool tries_all);

#endif
