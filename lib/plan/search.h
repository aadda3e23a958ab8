/* Searching for the best layouts of a training job. */
#ifndef LIB_PLAN_SEARCH_H
#define LIB_PLAN_SEARCH_H

#include "models/training/job.h"
#include "planner.h"

/* Ranks the layouts that keep the fields which are set in `given`, as model_plan_search() says. */
model_status search_layouts(const training_job *job, const model_layout *given, ranking *found,
                            model_error *error);

/* The best layout's step time alone, which is much quicker to find than a ranking. `start` is any
 * possible layout with its score, and a good one prunes more. Returns NaN if memory runs out. */
double search_best_s(const training_job *job, const model_layout *given, ranked_layout start);

#endif
