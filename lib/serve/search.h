/* Tries every deployment that agrees with what is given, and keeps the best. */
#ifndef LIB_SERVE_SEARCH_H
#define LIB_SERVE_SEARCH_H

#include "planner.h"

model_status search_deployments(const service *job, const deployment_layout *given, ranking *found,
                                model_error *error);

#endif
