/* From a query to a prediction, on a system that has no correction over size. */
#ifndef MODELS_COLLECTIVE_PREDICTION_H
#define MODELS_COLLECTIVE_PREDICTION_H

#include "cost_model.h"
#include "models/refusal.h"

refusal predict(const cost_model *system, const model_query *query, model_prediction *prediction);

#endif
