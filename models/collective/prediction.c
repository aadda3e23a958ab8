#include "prediction.h"

static inline void add_interval(const collective *call, const candidate_costs *all,
                                const correction_blend *blend, remapping mapped, double bytes,
                                double time_s, model_prediction *prediction)
{
    interval widths;
    interval_build(&widths, call, all->line_s_per_byte);
    time_bounds here = corrected_bounds(&widths, all, mapped, bytes);
    double edge_bytes = interval_edge_bytes(&widths, bytes);
    if (edge_bytes != bytes) {
        time_bounds edge =
            !blend && interval_is_far_below(&widths, bytes, here)
                ? NO_BOUNDS
                : corrected_bounds(&widths, all, correction_remap(blend, edge_bytes), edge_bytes);
        here = interval_widen(&widths, bytes, &edge, here);
    }
    interval_predict(&widths, bytes, time_s, here, prediction);
}

void predict_costed(const collective *call, const candidate_costs *all,
                    const correction_blend *blend, double bytes, bool with_interval,
                    model_prediction *prediction)
{
    remapping mapped = correction_remap(blend, bytes);
    cheapest_cost best = blend ? corrected_cheapest(all, mapped, bytes)
                               : cheapest_in_rows(all->rows, all->used_rows, bytes);
    cost_curve curve;
    cost_curve_build(call, all, best.index, &curve);
    if (with_interval)
        add_interval(call, all, blend, mapped, bytes, best.time_s, prediction);
    cost_curve_predict(&curve, mapped.scale, bytes, best.time_s, prediction);
}

/* The first sibling starts the prediction, unless it is refused. */
static inline refusal predict_sibling(const cost_model *system, const model_query *query,
                                      int64_t first_accelerator, bool is_first, bool with_interval,
                                      model_prediction *prediction)
{
    collective call;
    candidate_costs all;
    refusal refused =
        collective_resolve(&call, system, query, &(group_members){.first = first_accelerator});
    if (!refused)
        refused = cost_candidates(&call, &all);
    if (refused)
        return refused;
    correction_blend blend;
    bool is_corrected = correction_applies(&call, &all);
    if (is_corrected)
        correction_blend_build(&blend, &call);
    if (is_first)
        prediction_start(prediction);
    predict_costed(&call, &all, is_corrected ? &blend : NULL, (double)query->bytes, with_interval,
                   prediction);
    return REFUSAL_NONE;
}

static inline refusal predict_siblings(const cost_model *system, const model_query *query,
                                       bool with_interval, model_prediction *prediction)
{
    int64_t firsts[MAX_DISTINCT_SIBLINGS];
    firsts[0] = 0;
    int count = fixes_accelerators(query) ? distinct_siblings(system, query, false, firsts) : 1;
    model_prediction before;
    if (count > 1)
        before = *prediction;
    for (int i = 0; i < count; i++) {
        refusal refused =
            predict_sibling(system, query, firsts[i], i == 0, with_interval, prediction);
        if (refused && i > 0)
            *prediction = before;
        if (refused)
            return refused;
    }
    return REFUSAL_NONE;
}

#ifdef __x86_64__
/* The same code, compiled for registers that hold a whole row. It fuses no multiplication with an
 * addition, so it gives the same bits. */
__attribute__((flatten, target("avx2,bmi,bmi2"))) static refusal
predict_with_avx2(const cost_model *system, const model_query *query, bool with_interval,
                  model_prediction *prediction)
{
    return predict_siblings(system, query, with_interval, prediction);
}
#endif

__attribute__((flatten, noinline)) static refusal predict_portably(const cost_model *system,
                                                                   const model_query *query,
                                                                   bool with_interval,
                                                                   model_prediction *prediction)
{
    return predict_siblings(system, query, with_interval, prediction);
}

refusal predict(const cost_model *system, const model_query *query, bool with_interval,
                model_prediction *prediction)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
        return predict_with_avx2(system, query, with_interval, prediction);
#endif
    return predict_portably(system, query, with_interval, prediction);
}
