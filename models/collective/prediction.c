#include "prediction.h"

#include "correction.h"

static inline void predict_uncorrected(const collective *call, const candidate_costs *all,
                                       bool with_interval, model_prediction *prediction)
{
    double bytes = (double)call->query->bytes;
    cheapest_cost best = cheapest_in_rows(all->rows, all->used_rows, bytes);
    cost_curve curve;
    cost_curve_build(call, all, best.index, &curve);
    if (with_interval)
        interval_of_call(call, all, bytes, best.time_s, prediction);
    cost_curve_predict(&curve, bytes, best.time_s, prediction);
}

static inline void predict_corrected(const collective *call, const candidate_costs *all,
                                     bool with_interval, model_prediction *prediction)
{
    correction_blend blend;
    correction_blend_build(&blend, call);
    interval widths;
    if (with_interval)
        interval_build(&widths, call, all->line_s_per_byte);
    corrected_predict(call, all, &blend, with_interval ? &widths : NULL, (double)call->query->bytes,
                      prediction);
}

static inline refusal predict_call(const cost_model *system, const model_query *query,
                                   const group_members *members, bool with_interval,
                                   model_prediction *prediction)
{
    collective call;
    candidate_costs all;
    refusal refused = collective_resolve(&call, system, query, members);
    if (!refused)
        refused = cost_candidates(&call, &all);
    if (refused)
        return refused;
    if (correction_applies(&call, &all))
        predict_corrected(&call, &all, with_interval, prediction);
    else
        predict_uncorrected(&call, &all, with_interval, prediction);
    return REFUSAL_NONE;
}

#ifdef __x86_64__
/* The same code, compiled for registers that hold a whole row. It fuses no multiplication with an
 * addition, so it gives the same bits. */
__attribute__((flatten, target("avx2,bmi,bmi2"))) static refusal
predict_with_avx2(const cost_model *system, const model_query *query, const group_members *members,
                  bool with_interval, model_prediction *prediction)
{
    return predict_call(system, query, members, with_interval, prediction);
}
#endif

__attribute__((flatten, noinline)) static refusal
predict_portably(const cost_model *system, const model_query *query, const group_members *members,
                 bool with_interval, model_prediction *prediction)
{
    return predict_call(system, query, members, with_interval, prediction);
}

static refusal predict_sibling(const cost_model *system, const model_query *query, int64_t first,
                               bool with_interval, model_prediction *prediction)
{
    const group_members *members = &(group_members){.first = first};
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return predict_with_avx2(system, query, members, with_interval, prediction);
#endif
    return predict_portably(system, query, members, with_interval, prediction);
}

refusal predict(const cost_model *system, const model_query *query, bool with_interval,
                model_prediction *prediction)
{
    if (!fixes_accelerators(query))
        return predict_sibling(system, query, 0, with_interval, prediction);
    int64_t firsts[MAX_DISTINCT_SIBLINGS];
    int count = distinct_siblings(system, query, false, firsts);
    if (count == 1)
        return predict_sibling(system, query, firsts[0], with_interval, prediction);
    model_prediction slowest = MODEL_PREDICTION_INIT;
    for (int i = 0; i < count; i++) {
        model_prediction next = MODEL_PREDICTION_INIT;
        refusal refused = predict_sibling(system, query, firsts[i], with_interval, &next);
        if (refused)
            return refused;
        keep_slower(&slowest, &next);
    }
    *prediction = slowest;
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
