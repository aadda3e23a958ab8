#include "prediction.h"

#include "cost_curve.h"

__attribute__((flatten)) refusal predict(const cost_model *system, const model_query *query,
                                         const group_members *members, model_prediction *prediction)
{
    double bytes = (double)query->bytes;
    collective call;
    candidate chosen;
    refusal refused = collective_resolve(&call, system, query, members);
    if (!refused)
        refused = cheapest_candidate(&call, bytes, &chosen);
    if (refused)
        return refused;
    cost_curve curve;
    cost_curve_build(&call, &chosen, &curve);
    cost_curve_predict(&curve, bytes, alpha_beta_time_s(&curve.cost, bytes), prediction);
    return REFUSAL_NONE;
}

void keep_slower(model_prediction *slowest, const model_prediction *other)
{
    double low_s = max(slowest->low_s, other->low_s);
    double high_s = max(slowest->high_s, other->high_s);
    if (other->time_s > slowest->time_s)
        *slowest = *other;
    slowest->low_s = low_s;
    slowest->high_s = high_s;
}
