/* From a query to a prediction. */
#ifndef MODELS_PREDICTION_H
#define MODELS_PREDICTION_H

#include "candidate.h"
#include "forecast.h"

/* Places the query's group, on `accelerators` (in rank order) and `sorted` if they are not NULL. */
refusal collective_resolve(collective *call, const fabric *system, const model_query *query,
                           const int *accelerators, const int *sorted);

/* A group of one rank has no links to choose among: it only copies its buffer. */
candidate lone_rank_candidate(const collective *call);

void forecast_build(const collective *call, const candidate *chosen, forecast *built);

/* The level whose links a candidate keeps busiest. The view has at least one. */
int limiting_level(const collective *call, const candidate *chosen);

refusal predict(const fabric *system, const model_query *query, model_prediction *prediction);

double bus_factor(model_op op, int ranks);

#endif
