/* From a query to a prediction. */
#ifndef MODELS_COLLECTIVE_PREDICTION_H
#define MODELS_COLLECTIVE_PREDICTION_H

#include "collective.h"

/* The prediction for the query's slowest sibling. It is left alone if any is refused. */
refusal predict(const cost_model *system, const model_query *query, bool with_interval,
                model_prediction *prediction);

/* Makes `slowest` the prediction of two groups that run together: that of the slower. Each bound is
 * the later of the two, so that it cannot fall where they change places. */
void keep_slower(model_prediction *slowest, const model_prediction *other);

#endif
