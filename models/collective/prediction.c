#include "prediction.h"

#include "cost_curve.h"
#include "interval.h"

__attribute__((flatten)) refusal predict(const cost_model *system, const model_query *query,
                                         const group_members *members, bool with_interval,
                                         model_prediction *prediction)
{
    double bytes = (double)query->bytes;
    collective call;
    candidate chosen;
    candidate_costs all;
    refusal refused = collective_resolve(&call, system, query, members);
    if (!refused)
        refused = cheapest_candidate(&call, bytes, &chosen, &all);
    if (refused)
        return refused;
    cost_curve curve;
    cost_curve_build(&call, &chosen, &curve);
    cost_curve_predict(&curve, bytes, alpha_beta_time_s(&curve.cost, bytes), prediction);
    if (with_interval)
        interval_of_call(&call, &all, bytes, prediction);
    return REFUSAL_NONE;
}

void keep_slower(model_prediction *slowest, const model_prediction *other)
{
    double low_s = max(slowest->low_s, other->low_s);
    double high_s = max(slowest->high_s, other->high_s);
    bool is_first = slowest->time_s == 0;
    model_evidence weakest =
        is_first || other->evidence < slowest->evidence ? other->evidence : slowest->evidence;
    if (other->time_s > slowest->time_s)
        *slowest = *other;
    slowest->low_s = low_s;
    slowest->high_s = high_s;
    slowest->evidence = weakest;
}
