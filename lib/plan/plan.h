/* What the files behind the public functions for training share. In a layout, a field that is 0 is
 * open: it is still to be chosen. A set of choices has a bit for each value of an enum. */
#ifndef LIB_PLAN_PLAN_H
#define LIB_PLAN_PLAN_H

#include "models/training/step.h"
#include "planner.h"
#include "runs.h"

struct model_plan {
    training_job job;
    model_layout given; /* the fields that the caller fixed */
    ranking found;
    model_step steps[MODEL_MAX_LAYOUTS];
    char domain_notes[MODEL_MAX_LAYOUTS][256]; /* "" if it takes no extra domain */
};

/* A step with its stages. It points into itself, so it cannot be copied. */
typedef struct evaluation {
    training_step step;
    stage_list split;
} evaluation;

/* Checks a job and fills in its defaults. */
model_status job_import(const model_system *system, const model_transformer *model,
                        const model_job *callers, training_job *job, model_error *error);

/* Updates the errors by one of `count` measured steps. */
void observe_step(posterior *errors, const run_residual *run, size_t count);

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

/* For a possible layout that has every field set, or all but dispatch. Returns `out`'s step. */
const training_step *evaluate(const training_job *job, const model_layout *layout, evaluation *out);

/* Ranks the layouts that keep the fields which are set in `given`, as model_plan_search() says. */
model_status search_layouts(const training_job *job, const model_layout *given, ranking *found,
                            model_error *error);

/* The best layout's step time alone, which is much quicker to find than a ranking. `start` is any
 * possible layout with its score, and a good one prunes more. Returns NaN if memory runs out. */
double search_best_s(const training_job *job, const model_layout *given, ranked_layout start);

/* Returns NULL for a bad plan or index. */
static inline const model_layout *plan_layout_at(const model_plan *plan, size_t index)
{
    return plan && index < plan->found.count ? &plan->found.best[index].layout : NULL;
}

#endif
