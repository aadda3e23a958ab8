/* One deployment, with defaults for what is open: its prediction, or its measured run. */
#include "evaluate.h"
#include "layouts.h"
#include "models/arithmetic.h"
#include "sized.h"

#include <math.h>

/* Fills the open fields from `like`, and an open tp with all the `gpus` that the others leave. */
static pool_layout complete_layout(open_layout given, pool_layout like, int gpus)
{
    pool_layout layout = {
        .tp = given.tp ? given.tp : like.tp,
        .pp = given.pp ? given.pp : like.pp,
        .attention_dp =
            given.attention_dp ? given.attention_dp == MODEL_TOGGLE_ON : like.attention_dp,
        .replicas = given.replicas,
    };
    if (!layout.tp)
        layout.tp = max_int(gpus / layout.pp / max_int(given.replicas, 1), 1);
    layout.ep = given.ep ? given.ep : min_int(like.ep, layout.tp);
    return layout;
}

model_status deployment_complete(const service *job, open_deployment given, deployment *built,
                                 model_error *error)
{
    if (given.pools == MODEL_POOLS_BOTH)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "only a search tries both choices of pools");
    bool is_separate = given.pools == MODEL_POOLS_SEPARATE;
    int gpus = job->settings.gpus;
    pool_layout decode = complete_layout(given.decode, (pool_layout){.pp = 1, .ep = 1},
                                         is_separate ? gpus / 2 : gpus);
    pool_layout prefill = {0};
    if (is_separate) {
        prefill = complete_layout(given.prefill, decode, 0);
        prefill.replicas = max_int(prefill.replicas, 1);
    }
    double left = gpus - (double)prefill.tp * prefill.pp * prefill.replicas;
    if (left < (double)decode.tp * decode.pp * max_int(decode.replicas, 1) ||
        decode.ep > decode.tp || prefill.ep > prefill.tp)
        return FAIL(error, MODEL_ERROR_LAYOUT,
                    "gpus is %d, which is too few for the two pools; give each its tp and replicas",
                    gpus);
    if (!decode.replicas)
        decode.replicas = replicas_that_fit(job, decode, (int)left);
    deployment_build(job, decode, prefill, built);
    return MODEL_OK;
}

static model_status predict(const service *job, const model_deployment *layout,
                            model_serving *serving, model_error *error)
{
    open_deployment given;
    deployment built;
    model_status status = deployment_import(job, layout, &given, error);
    if (status == MODEL_OK)
        status = deployment_complete(job, given, &built, error);
    return status == MODEL_OK ? deployment_evaluate(&built, serving, error) : status;
}

model_status model_serving_predict(const model_system *system, const model_transformer *transformer,
                                   const model_service *settings, const model_deployment *layout,
                                   model_serving *serving, model_error *error)
{
    if (!sized_is_valid(serving))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a result must start from MODEL_SERVING_INIT");
    service job;
    model_serving result;
    model_status status = service_import(system, transformer, settings, &job, error);
    if (status == MODEL_OK)
        status = predict(&job, layout, &result, error);
    if (status == MODEL_OK)
        sized_copy(serving, &result);
    return status;
}

/* `ratio` is the measured time over the predicted; 0 if it was not measured. */
static model_status add_ratio(model_runs *runs, run_residual run, run_measure measure, double ratio,
                              model_error *error)
{
    if (ratio == 0)
        return MODEL_OK;
    if (!(ratio > 0.02 && ratio < 200))
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "the measured %s is %.3g times the predicted; check its unit and the layout",
                    measure == MEASURE_TPOT ? "time of a token" : "TTFT", ratio);
    run.measure = measure;
    run.residual = log(ratio);
    return runs_add(runs, &run, error);
}

model_status model_runs_add_serving(model_runs *runs, const model_system *system,
                                    const model_transformer *transformer,
                                    const model_service *settings, const model_deployment *layout,
                                    double ttft_s, double tpot_s, double tokens_per_s,
                                    model_error *error)
{
    service job;
    model_status status = service_import(system, transformer, settings, &job, error);
    if (status != MODEL_OK)
        return status;
    if (!runs || !job.settings.concurrency || ttft_s + tpot_s + tokens_per_s == 0)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "a measured run needs its concurrency, and a time");
    job.tpot_scale = job.ttft_scale = 1;
    model_serving predicted;
    status = predict(&job, layout, &predicted, error);
    if (status != MODEL_OK)
        return status;
    run_residual run = {.context = service_context(&job),
                        .gpus = job.settings.gpus - predicted.idle_gpus,
                        .has_separate_pools = predicted.transfer_bytes > 0};
    bool by_rate = tpot_s == 0 && tokens_per_s != 0;
    status = add_ratio(runs, run, MEASURE_TPOT,
                       by_rate ? predicted.tokens_per_s / tokens_per_s : tpot_s / predicted.tpot_s,
                       error);
    return status == MODEL_OK ? add_ratio(runs, run, MEASURE_TTFT, ttft_s / predicted.ttft_s, error)
                              : status;
}
