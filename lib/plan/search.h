/* Weighing every layout that keeps the rules and what is given. */
#ifndef LIB_PLAN_SEARCH_H
#define LIB_PLAN_SEARCH_H

#include "models/training/job.h"

typedef struct ranked_layout {
    model_layout layout;
    double excess_bytes;
    double step_s;
} ranked_layout;

typedef struct ranking {
    ranked_layout *layouts; /* the caller frees them, whether or not the search succeeds */
    size_t count;
    size_t searched;
} ranking;

typedef enum search_scope {
    SEARCH_RANKING, /* as model_plan_search() describes */
    SEARCH_BEST     /* quicker, and only the first is right */
} search_scope;

model_status search_layouts(const training_job *job, const model_layout *given, search_scope scope,
                            ranking *found, model_error *error);

#endif
