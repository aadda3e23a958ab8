/* One deployment, with defaults for what is open: its prediction, or its measured run. */
#include "evaluate.h"
#include "import.h"
#include "sized.h"

static model_status predict(const service *job, const model_deployment *layout,
                            model_serving *serving, model_error *error)
{
    deployment_layout given;
    deployment built;
    model_status status = deployment_import(job, layout, &given, error);
    if (status == MODEL_OK)
        status = deployment_complete(job, &given, error);
    return status == MODEL_OK ? deployment_evaluate(job, &given, &built, serving, error) : status;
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
