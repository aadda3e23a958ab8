/* Making a serving plan, and reading its deployments and their collectives. */
#include "evaluate.h"
#include "search.h"
#include "sized.h"
#include "system.h"

#include <stdlib.h>

model_status model_serving_plan_search(const model_system *system,
                                       const model_transformer *transformer,
                                       const model_service *settings, const model_deployment *given,
                                       model_serving_plan **plan, model_error *error)
{
    if (!plan)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "an output is needed");
    model_serving_plan *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    open_deployment checked;
    model_status status = service_import(system, transformer, settings, &fresh->job, error);
    if (status == MODEL_OK)
        status = deployment_import(&fresh->job, given, &checked, error);
    if (status == MODEL_OK)
        status = search_deployments(fresh, &checked, error);
    if (status == MODEL_OK)
        *plan = fresh;
    else
        free(fresh);
    return status;
}

void model_serving_plan_close(model_serving_plan *plan)
{
    free(plan);
}

size_t model_serving_plan_count(const model_serving_plan *plan)
{
    return plan ? plan->count : 0;
}

size_t model_serving_plan_searched(const model_serving_plan *plan)
{
    return plan ? plan->searched : 0;
}

model_status model_serving_plan_service(const model_serving_plan *plan, model_service *settings)
{
    if (!plan || !sized_is_valid(settings))
        return MODEL_ERROR_ARGUMENT;
    sized_copy(settings, &plan->job.settings);
    return MODEL_OK;
}

static model_toggle toggle_of(bool is_on)
{
    return is_on ? MODEL_TOGGLE_ON : MODEL_TOGGLE_OFF;
}

model_status model_serving_plan_deployment(const model_serving_plan *plan, size_t index,
                                           model_deployment *layout, model_serving *serving)
{
    if (index >= model_serving_plan_count(plan) || (layout && !sized_is_valid(layout)) ||
        (serving && !sized_is_valid(serving)))
        return MODEL_ERROR_ARGUMENT;
    pool_layout decode = plan->ranked[index].decode;
    pool_layout prefill = plan->ranked[index].prefill;
    model_deployment found = {
        .size = sizeof found,
        .tp = decode.tp,
        .pp = decode.pp,
        .ep = decode.ep,
        .attention_dp = toggle_of(decode.attention_dp),
        .replicas = decode.replicas,
        .pools = prefill.replicas ? MODEL_POOLS_SEPARATE : MODEL_POOLS_SHARED,
        .prefill_tp = prefill.tp,
        .prefill_pp = prefill.pp,
        .prefill_ep = prefill.ep,
        .prefill_attention_dp =
            prefill.replicas ? toggle_of(prefill.attention_dp) : MODEL_TOGGLE_AUTO,
        .prefill_replicas = prefill.replicas,
    };
    if (layout)
        sized_copy(layout, &found);
    if (serving)
        sized_copy(serving, &plan->ranked[index].serving);
    return MODEL_OK;
}

model_status model_serving_plan_collective(const model_serving_plan *plan, size_t index,
                                           model_phase phase, size_t which, model_collective *call)
{
    if (index >= model_serving_plan_count(plan) || phase > MODEL_PHASE_PREFILL ||
        !sized_is_valid(call))
        return MODEL_ERROR_ARGUMENT;
    const ranked_deployment *entry = &plan->ranked[index];
    deployment built;
    deployment_build(&plan->job, entry->decode, entry->prefill, &built);
    load times;
    predict_load(&built, entry->serving.concurrency, &times);
    const step_cost *step = phase == MODEL_PHASE_DECODE ? &times.decode : &times.prefill;
    size_t count = (size_t)step->call_count;
    if (which >= count + (phase == MODEL_PHASE_PREFILL && has_separate_pools(&built)))
        return MODEL_ERROR_ARGUMENT;
    const serving_call *made = which < count ? &step->calls[which] : &times.transfer;
    const model_prediction *prediction = &made->prediction;
    double total_s = prediction->time_s * (which < count ? made->count : 1);
    int tier = prediction->limiting_tier;
    model_collective found = {
        .size = sizeof found,
        .purpose = made->purpose,
        .dimension = made->dimension,
        .op = made->query.op,
        .algorithm = prediction->algorithm,
        .ranks = made->query.ranks,
        .stride = made->query.stride ? made->query.stride : 1,
        .tier = tier,
        .tier_name = tier < 0 ? "" : plan->job.system->state.tier_names[tier],
        .bytes = made->query.bytes,
        .count = (int64_t)made->count,
        .time_s = prediction->time_s,
        .total_s = total_s,
        .exposed_s = total_s,
    };
    sized_copy(call, &found);
    return MODEL_OK;
}
