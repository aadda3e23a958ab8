#include "refit/tuning.h"

#include "common/run_reader.h"

/* Predicts the member of a model_serving at `offset`. Each has TPOT's relative interval. */
static bool predict_member(const model_system *system, const model_transformer *model,
                           const serving_run *run, size_t offset, predicted_time *predicted,
                           model_error *error)
{
    model_serving found = MODEL_SERVING_INIT;
    if (model_serving_predict(system, model, &run->service, &run->deployment, &found, error) !=
        MODEL_OK)
        return false;
    double value = *(const double *)((const char *)&found + offset);
    bool is_tpot = offset == offsetof(model_serving, tpot_s);
    *predicted = (predicted_time){value, value * found.high_tpot_s / found.tpot_s,
                                  is_tpot ? "engines.vllm.interval.spread" : NULL};
    return true;
}

static bool predict_ttft(const model_system *system, const model_transformer *model,
                         const void *record, predicted_time *predicted, model_error *error)
{
    return predict_member(system, model, record, offsetof(model_serving, ttft_s), predicted, error);
}

static bool predict_tpot(const model_system *system, const model_transformer *model,
                         const void *record, predicted_time *predicted, model_error *error)
{
    return predict_member(system, model, record, offsetof(model_serving, tpot_s), predicted, error);
}

/* The fit sees only ratios, so a rate can stand where a time does. */
static bool predict_rate(const model_system *system, const model_transformer *model,
                         const void *record, predicted_time *predicted, model_error *error)
{
    return predict_member(system, model, record, offsetof(model_serving, tokens_per_s), predicted,
                          error);
}

/* TPOT and throughput say nearly the same of a run, so they share its weight. TTFT depends on how
 * the benchmark sent its requests, which a row does not say, so it counts for little. */
run_kind serving_runs(void)
{
    static const serving_run defaults = SERVING_RUN_INIT;
    return (run_kind){serving_run_format(&defaults, true),
                      {{"ttft", offsetof(serving_run, ttft_s), predict_ttft, 0.2},
                       {"tpot", offsetof(serving_run, tpot_s), predict_tpot, 0.6},
                       {"throughput", offsetof(serving_run, tokens_per_s), predict_rate, 0.4}},
                      {"accelerator.serving.", "engines."}};
}
