/* Weighing every layout that keeps the rules and what is given. */
#ifndef LIB_PLAN_SEARCH_H
#define LIB_PLAN_SEARCH_H

#include "models/training/job.h"
#include "ranking.h"

/* As model_plan_search() describes. */
model_status search_layouts(const training_job *job, const model_layout *given, ranking *found,
                            model_error *error);

/* The first layout's time alone, which is much quicker to find. `start` is a possible layout. */
double search_best_s(const training_job *job, const model_layout *given, const model_layout *start);

#endif
