/* Making a serving plan, and reading its deployments, their collectives and their commands. */
#include "export/settings.h"
#include "serve.h"
#include "sized.h"
#include "system.h"

#include <stdlib.h>

struct model_serving_plan {
    service job;
    ranking found;
};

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
    deployment_layout checked;
    model_status status = service_import(system, transformer, settings, &fresh->job, error);
    if (status == MODEL_OK)
        status = deployment_import(&fresh->job, given, &checked, error);
    if (status == MODEL_OK)
        status = search_deployments(&fresh->job, &checked, &fresh->found, error);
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
    return plan ? plan->found.count : 0;
}

size_t model_serving_plan_searched(const model_serving_plan *plan)
{
    return plan ? plan->found.searched : 0;
}

model_status model_serving_plan_service(const model_serving_plan *plan, model_service *settings)
{
    if (!plan || !sized_is_valid(settings))
        return MODEL_ERROR_ARGUMENT;
    sized_copy(settings, &plan->job.settings);
    return MODEL_OK;
}

model_status model_serving_plan_deployment(const model_serving_plan *plan, size_t index,
                                           model_deployment *layout, model_serving *serving)
{
    if (index >= model_serving_plan_count(plan) || (layout && !sized_is_valid(layout)) ||
        (serving && !sized_is_valid(serving)))
        return MODEL_ERROR_ARGUMENT;
    const deployment_layout *chosen = &plan->found.best[index].deployment;
    pool_layout decode = chosen->decode;
    pool_layout prefill = chosen->prefill;
    if (layout)
        sized_copy(layout, &(model_deployment){sizeof *layout, decode.tp, decode.pp, decode.ep,
                                               decode.attention_dp, decode.replicas, chosen->pools,
                                               prefill.tp, prefill.pp, prefill.ep,
                                               prefill.attention_dp, prefill.replicas, 0});
    if (serving) {
        deployment best;
        deployment built;
        deployment_evaluate(&plan->job, &plan->found.best[0].deployment, &best);
        deployment_evaluate(&plan->job, chosen, &built);
        /* Two layouts' errors mostly cancel, so a tie is well inside TPOT's interval. */
        double margin = cbrt(best.result.high_tpot_s / best.result.tpot_s);
        built.result.tied = built.result.fits && built.result.target_miss == 0 &&
                            built.result.tokens_per_s * margin >= best.result.tokens_per_s;
        sized_copy(serving, &built.result);
    }
    return MODEL_OK;
}

model_status model_serving_plan_collective(const model_serving_plan *plan, size_t index,
                                           model_phase phase, size_t which, model_collective *call)
{
    if (index >= model_serving_plan_count(plan) || phase > MODEL_PHASE_PREFILL ||
        !sized_is_valid(call))
        return MODEL_ERROR_ARGUMENT;
    deployment built;
    deployment_evaluate(&plan->job, &plan->found.best[index].deployment, &built);
    const step_cost *step = phase == MODEL_PHASE_DECODE ? &built.decode_step : &built.prefill_step;
    size_t count = (size_t)step->call_count;
    if (which >= count + (phase == MODEL_PHASE_PREFILL && built.transfer.count > 0))
        return MODEL_ERROR_ARGUMENT;
    const serving_call *made = which < count ? &step->calls[which] : &built.transfer;
    model_collective shown = describe_call(plan->job.system, &made->query, &made->prediction);
    shown.purpose = made->purpose;
    shown.dimension = made->dimension;
    shown.count = (int64_t)made->count;
    shown.time_s = made->prediction.time_s;
    shown.total_s = shown.exposed_s = shown.time_s * (which < count ? made->count : 1);
    sized_copy(call, &shown);
    return MODEL_OK;
}

/* The stock flags for dispatch kernels name DeepEP, which runs only where NCCL does. Elsewhere the
 * engine keeps its own default, unless the user has set the key. */
static bool names_dispatch_kernels(const model_serving_plan *plan, size_t index, model_phase phase,
                                   const char *key)
{
    const model_system *system = plan->job.system;
    const provenance *set =
        draft_provenance(&system->state, SECTION_ENGINES + (int)plan->job.settings.engine, key);
    model_parameter library = MODEL_PARAMETER_INIT;
    model_collective call = MODEL_COLLECTIVE_INIT;
    return model_serving_plan_collective(plan, index, phase, 0, &call) == MODEL_OK &&
           call.op == MODEL_DISPATCH &&
           model_system_find_parameter(system, "library.kind", &library, NULL) == MODEL_OK &&
           (strcmp(library.text, "nccl") == 0 || (set->by && !set->file->is_stock));
}

/* The command is put together from the `command.` keys of the engine. */
size_t model_serving_plan_command(const model_serving_plan *plan, size_t index, model_phase phase,
                                  char *text, size_t capacity_bytes)
{
    if (index >= model_serving_plan_count(plan) || phase > MODEL_PHASE_PREFILL)
        return 0;
    const service *job = &plan->job;
    const deployment_layout *chosen = &plan->found.best[index].deployment;
    bool decodes = phase == MODEL_PHASE_DECODE;
    pool_layout layout = decodes ? chosen->decode : chosen->prefill;
    if (!layout.replicas)
        return 0;
    bool has_dp = layout.attention_dp == MODEL_TOGGLE_ON;
    double dp = has_dp ? layout.tp : 1;
    double counted_ranks = job->engine->counts_all_ranks ? dp : 1;
    /* Each running request takes a token of every step, so vLLM refuses more than a step has. */
    double requests =
        min(ceil(chosen->concurrency / dp / layout.replicas), job->engine->step_tokens);
    int nodes = divide_up(replica_gpus(layout), job->per_node);
    const char *dispatch = decodes ? "command.dispatch" : "command.prefill_dispatch";
    setting flags[] = {
        {true, "command.start"},
        {true, has_dp ? "command.attention_dp" : "command.tp", layout.tp},
        {layout.pp > 1, "command.pp", layout.pp},
        {layout.ep > 1, "command.ep", layout.ep},
        {names_dispatch_kernels(plan, index, phase, dispatch), dispatch},
        {nodes > 1, "command.nodes", nodes},
        {job->settings.kv_cache == MODEL_KV_CACHE_FP8, "command.fp8_cache"},
        {true, "command.step_tokens", job->engine->step_tokens * counted_ranks},
        {decodes, "command.requests", requests * counted_ranks},
        {chosen->prefill.replicas > 0, decodes ? "command.decode" : "command.prefill"},
    };
    int section = SECTION_ENGINES + (int)job->settings.engine;
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        flags[i].text = draft_text(&job->system->state, section, flags[i].text);
    text_buffer out = text_buffer_in(text, capacity_bytes);
    put_settings(&out, " ", flags, COUNT_OF(flags));
    return out.length;
}
