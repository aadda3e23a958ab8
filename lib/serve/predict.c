/* One service and deployment as a caller gives them: its prediction, or its measured run. */
#include "serve.h"

#include "config/transformer.h"
#include "field_check.h"
#include "runs.h"
#include "sized.h"
#include "system.h"

enum {
    BENCHMARK_REQUESTS_PER_CLIENT = 10
};

static model_status check_service(const service *job, const model_transformer *model,
                                  model_error *error)
{
    const accelerator_description *accelerator = job->accelerator;
    if (accelerator->memory_bytes == 0 ||
        accelerator->bf16_flops_per_s + accelerator->fp16_flops_per_s == 0)
        return FAIL(
            error, MODEL_ERROR_UNSUPPORTED,
            "%.100s does not describe its accelerator; name one, or set accelerator.memory, "
            "accelerator.memory_rate and accelerator.bf16",
            model_system_name(job->system));
    if (!job->settings.weights && !model->weights)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "the config's quantization_config names no format that Flitwise knows; give "
                    "the weights as bf16, fp8 or fp4");
    return fields_check(service_fields, &job->settings, error);
}

/* What slows every token is taken to slow the first too, unless that was measured itself. */
static void learn_from_runs(service *job)
{
    job->tpot_scale = job->ttft_scale = 1;
    if (!job->settings.measured)
        return;
    run_context context =
        run_context_of(job->system, job->model, job->settings.engine, job->settings.weights);
    run_estimate tpot = runs_estimate(job->settings.measured, MEASURE_TPOT, &context);
    run_estimate ttft = runs_estimate(job->settings.measured, MEASURE_TTFT, &context);
    double residual = tpot.correlation * tpot.residual;
    job->tpot_scale = exp(residual);
    job->ttft_scale = exp(residual + ttft.correlation * (ttft.residual - residual));
    job->correlation = tpot.correlation;
    memcpy(job->timed_gpus, tpot.most_gpus, sizeof job->timed_gpus);
}

model_status service_import(const model_system *system, const model_transformer *model,
                            const model_service *callers, service *job, model_error *error)
{
    if (!system || !model)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a system and a transformer are needed");
    const system_description *description = &system->state.description;
    *job = (service){
        .settings = MODEL_SERVICE_INIT,
        .model = &model->shape,
        .system = system,
        .predict = model_predict_without_interval,
        .accelerator = &description->accelerator,
        .per_node = system->model.fabric.per_node,
        .per_domain = domain_size(system),
        .links_are_timed = description->evidence.basis == MODEL_EVIDENCE_MEASURED,
    };
    model_service *settings = &job->settings;
    model_status status = sized_import(settings, callers, "service", "MODEL_SERVICE_INIT", error);
    if (status == MODEL_OK)
        status = check_service(job, model, error);
    if (status != MODEL_OK)
        return status;
    job->engine = &description->engines[settings->engine];
    if (!settings->weights)
        settings->weights = model->weights;
    if (!settings->requests_per_client)
        settings->requests_per_client = BENCHMARK_REQUESTS_PER_CLIENT;
    if (settings->memory_limit_bytes == 0)
        settings->memory_limit_bytes = job->accelerator->memory_bytes * job->engine->memory_share;
    service_prepare(job);
    learn_from_runs(job);
    return MODEL_OK;
}

/* The fewest accelerators that a pool takes, whatever is chosen for its open fields. */
static double least_gpus(pool_layout given)
{
    return max(max_int(given.tp, given.ep), 1) * max(given.pp, 1) * max(given.replicas, 1);
}

/* Refuses what no engine could run, or what has no meaning. `prefix` starts the fields' names. */
static model_status check_layout(const service *job, pool_layout given, const char *prefix,
                                 model_error *error)
{
    if (given.pp > job->model->layers)
        return FAIL(error, MODEL_ERROR_LAYOUT, "%spp is %d, but the model has %d layers", prefix,
                    given.pp, job->model->layers);
    if (given.tp && given.ep > given.tp)
        return FAIL(error, MODEL_ERROR_LAYOUT,
                    "%sep is %d, but the experts are dealt to the %d ranks of %stp; for "
                    "data-parallel attention on %d accelerators, give both as %d, and "
                    "%sattention_dp on",
                    prefix, given.ep, given.tp, prefix, given.ep, given.ep, prefix);
    return MODEL_OK;
}

model_status deployment_import(const service *job, const model_deployment *callers,
                               deployment_layout *given, model_error *error)
{
    model_deployment own = MODEL_DEPLOYMENT_INIT;
    model_status status =
        callers ? sized_import(&own, callers, "deployment", "MODEL_DEPLOYMENT_INIT", error)
                : MODEL_OK;
    if (status == MODEL_OK)
        status = fields_check(deployment_fields, &own, error);
    if (status != MODEL_OK)
        return status;
    bool names_prefill = own.prefill_tp || own.prefill_pp || own.prefill_ep ||
                         own.prefill_attention_dp || own.prefill_replicas;
    if (names_prefill && own.pools == MODEL_POOLS_SHARED)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a prefill layout needs separate pools");
    if (!own.pools)
        own.pools = names_prefill ? MODEL_POOLS_SEPARATE : MODEL_POOLS_SHARED;
    *given = (deployment_layout){
        {own.tp, own.pp, own.ep, own.attention_dp, own.replicas},
        {own.prefill_tp, own.prefill_pp, own.prefill_ep, own.prefill_attention_dp,
         own.prefill_replicas},
        own.pools,
        job->settings.concurrency,
    };
    status = check_layout(job, given->decode, "", error);
    if (status == MODEL_OK)
        status = check_layout(job, given->prefill, "prefill_", error);
    bool is_separate = own.pools == MODEL_POOLS_SEPARATE;
    double gpus = least_gpus(given->decode) + is_separate * least_gpus(given->prefill);
    if (status == MODEL_OK && gpus > job->settings.gpus)
        return FAIL(error, MODEL_ERROR_LAYOUT,
                    "tp x pp x replicas takes %.0f accelerators%s, but gpus is %d", gpus,
                    is_separate ? " in the two pools" : "", job->settings.gpus);
    return status;
}

int replicas_that_fit(const service *job, pool_layout layout, int gpus)
{
    int domain = job->per_domain;
    int tp = layout.tp;
    int stages = tp <= domain ? gpus / domain * (domain / tp) + gpus % domain / tp
                              : gpus / (divide_up(tp, domain) * domain);
    return max_int(stages / layout.pp, gpus >= replica_gpus(layout));
}

/* Fills the open fields from `like`, and an open tp with all the `gpus` that the others leave. */
static void complete_pool(pool_layout *layout, pool_layout like, int gpus)
{
    layout->tp = layout->tp ? layout->tp : like.tp;
    layout->pp = layout->pp ? layout->pp : like.pp;
    layout->attention_dp = layout->attention_dp ? layout->attention_dp : like.attention_dp;
    if (!layout->tp)
        layout->tp = max_int(gpus / layout->pp / max_int(layout->replicas, 1), 1);
    layout->ep = layout->ep ? layout->ep : min_int(like.ep, layout->tp);
}

model_status deployment_predict(const service *job, const model_deployment *callers,
                                deployment *built, model_error *error)
{
    deployment_layout layout;
    model_status status = deployment_import(job, callers, &layout, error);
    if (status != MODEL_OK)
        return status;
    if (layout.pools == MODEL_POOLS_BOTH)
        return FAIL(error, MODEL_ERROR_ARGUMENT,
                    "to predict one deployment, pools must be shared or separate; only a search "
                    "tries both");
    bool is_separate = layout.pools == MODEL_POOLS_SEPARATE;
    int gpus = job->settings.gpus;
    pool_layout *decode = &layout.decode;
    pool_layout *prefill = &layout.prefill;
    complete_pool(decode, (pool_layout){0, 1, 1, MODEL_TOGGLE_OFF, 0},
                  is_separate ? gpus / 2 : gpus);
    if (is_separate) {
        complete_pool(prefill, *decode, 0);
        prefill->replicas = max_int(prefill->replicas, 1);
    }
    double left = gpus - (double)prefill->tp * prefill->pp * prefill->replicas;
    if (left < (double)decode->tp * decode->pp * max_int(decode->replicas, 1) ||
        decode->ep > decode->tp || prefill->ep > prefill->tp)
        return FAIL(error, MODEL_ERROR_LAYOUT,
                    "gpus is %d, which is too few for the two pools; give each its tp and replicas",
                    gpus);
    if (!decode->replicas)
        decode->replicas = replicas_that_fit(job, *decode, (int)left);
    const model_query *refused = deployment_evaluate(job, &layout, built);
    return refused ? model_query_check(job->system, refused, error) : MODEL_OK;
}

model_status model_serving_predict(const model_system *system, const model_transformer *transformer,
                                   const model_service *settings, const model_deployment *layout,
                                   model_serving *serving, model_error *error)
{
    if (!sized_is_valid(serving))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a result must start from MODEL_SERVING_INIT");
    service job;
    deployment built;
    model_status status = service_import(system, transformer, settings, &job, error);
    if (status == MODEL_OK)
        status = deployment_predict(&job, layout, &built, error);
    if (status == MODEL_OK)
        sized_copy(serving, &built.result);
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
    deployment built;
    status = deployment_predict(&job, layout, &built, error);
    if (status != MODEL_OK)
        return status;
    model_serving predicted = built.result;
    run_residual run = {
        .context = run_context_of(system, job.model, job.settings.engine, job.settings.weights),
        .gpus = job.settings.gpus - predicted.idle_gpus,
        .has_separate_pools = predicted.transfer_bytes > 0};
    bool by_rate = tpot_s == 0 && tokens_per_s != 0;
    status = add_ratio(runs, run, MEASURE_TPOT,
                       by_rate ? predicted.tokens_per_s / tokens_per_s : tpot_s / predicted.tpot_s,
                       error);
    return status == MODEL_OK ? add_ratio(runs, run, MEASURE_TTFT, ttft_s / predicted.ttft_s, error)
                              : status;
}
