#include "import.h"

#include "config/transformer.h"
#include "field_check.h"
#include "planner.h"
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

run_context service_context(const service *job)
{
    return run_context_of(job->system, job->model, job->settings.engine, job->settings.weights);
}

/* What slows every token is taken to slow the first too, unless that was measured itself. */
static void learn_from_runs(service *job)
{
    job->tpot_scale = job->ttft_scale = 1;
    if (!job->settings.measured)
        return;
    run_context context = service_context(job);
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
