/* What is behind a model_plan: a job, the fields that the caller fixed, and the best layouts. */
#ifndef LIB_PLAN_PLAN_H
#define LIB_PLAN_PLAN_H

#include "search.h"

struct model_plan {
    training_job job;
    model_layout given;
    char order[sizeof "tp-cp-ep-dp-pp"]; /* the job's `settings.order` points here */
    ranking found;
    char domain_notes[MODEL_MAX_LAYOUTS][256]; /* "" if it takes no extra domain */
};

/* Returns NULL for a bad plan or index. */
static inline const model_layout *plan_layout_at(const model_plan *plan, size_t index)
{
    return plan && index < plan->found.count ? &plan->found.best[index].layout : NULL;
}

#endif
