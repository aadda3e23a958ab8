/* The rules that make a layout possible, and what is tried for a field that is open, which is 0. */
#ifndef LIB_PLAN_LAYOUT_H
#define LIB_PLAN_LAYOUT_H

#include "models/training/job.h"

/* `callers` may be NULL, which leaves every field open. */
model_status layout_import(const model_layout *callers, model_layout *layout, model_error *error);

/* False if the fields that are set break a rule, whatever is chosen for the open ones. */
bool layout_is_possible(const training_job *job, const model_layout *layout, model_error *error);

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
