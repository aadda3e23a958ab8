#include "prediction.h"

#include "cost_curve.h"

__attribute__((flatten)) refusal predict(const cost_model *system, const model_query *query,
                                         model_prediction *prediction)
{
    double bytes = (double)query->bytes;
    collective call;
    candidate chosen;
    refusal refused = collective_resolve(&call, system, query, NULL, NULL);
    if (!refused)
        refused = cheapest_candidate(&call, bytes, &chosen);
    if (refused)
        return refused;
    cost_curve curve;
    cost_curve_build(&call, &chosen, &curve);
    cost_curve_predict(&curve, bytes, alpha_beta_time_s(&curve.cost, bytes), prediction);
    return REFUSAL_NONE;
}
