/* From a query to a prediction. */
#ifndef MODELS_COLLECTIVE_PREDICTION_H
#define MODELS_COLLECTIVE_PREDICTION_H

#include "correction.h"

/* The prediction for the query's slowest sibling. It is left alone if any is refused. */
refusal predict(const cost_model *system, const model_query *query, bool with_interval,
                model_prediction *prediction);

/* Merges one sibling into a prediction, after prediction_start(). `blend` is NULL if no correction
 * applies. */
void predict_costed(const collective *call, const candidate_costs *all,
                    const correction_blend *blend, double bytes, bool with_interval,
                    model_prediction *prediction);

#endif
