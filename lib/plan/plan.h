/* What is behind a model_plan: a job, the fields that the caller fixed, and the best layouts. */
#ifndef LIB_PLAN_PLAN_H
#define LIB_PLAN_PLAN_H

#include "job.h"
#include "search.h"

enum {
    DOMAIN_NOTE_BYTES = 256
};

struct model_plan {
    training_job job;
    model_layout given;
    char order[ORDER_TEXT_BYTES]; /* the job's `settings.order` points here */
    ranking found;
    char domain_notes[MODEL_MAX_LAYOUTS][DOMAIN_NOTE_BYTES]; /* "" if it takes no extra domain */
};

/* Returns NULL for a bad plan or index. */
static inline const model_layout *plan_layout_at(const model_plan *plan, size_t index)
{
    return plan && index < plan->found.count ? &plan->found.layouts[index].layout : NULL;
}

#endif
