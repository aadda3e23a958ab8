/* The command that starts a replica, put together from the `command.` keys of its engine. */
#include "error.h"
#include "models/arithmetic.h"
#include "search.h"
#include "system.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* Appends the key's flags, with `number` for each {} in them. */
static void put_flags(model_error *line, const service *job, const char *key, double number)
{
    const char *text =
        draft_text(&job->system->state, SECTION_ENGINES + (int)job->settings.engine, key);
    if (*text && *line->message)
        error_append(line, " ");
    for (const char *hole; (hole = strstr(text, "{}")); text = hole + 2)
        error_append(line, "%.*s%.0f", (int)(hole - text), text, ceil(number));
    error_append(line, "%s", text);
}

static bool dispatches(const model_serving_plan *plan, size_t index, model_phase phase)
{
    model_collective call = MODEL_COLLECTIVE_INIT;
    return model_serving_plan_collective(plan, index, phase, 0, &call) == MODEL_OK &&
           call.op == MODEL_DISPATCH;
}

size_t model_serving_plan_command(const model_serving_plan *plan, size_t index, model_phase phase,
                                  char *text, size_t capacity_bytes)
{
    if (index >= model_serving_plan_count(plan) || phase > MODEL_PHASE_PREFILL)
        return 0;
    const service *job = &plan->job;
    const ranked_deployment *entry = &plan->ranked[index];
    bool decodes = phase == MODEL_PHASE_DECODE;
    pool_layout layout = decodes ? entry->decode : entry->prefill;
    if (!layout.replicas)
        return 0;
    model_error line = {""};
    put_flags(&line, job, "command.start", 0);
    put_flags(&line, job, layout.attention_dp ? "command.attention_dp" : "command.tp", layout.tp);
    if (layout.pp > 1)
        put_flags(&line, job, "command.pp", layout.pp);
    if (layout.ep > 1)
        put_flags(&line, job, "command.ep", layout.ep);
    if (dispatches(plan, index, phase))
        put_flags(&line, job, decodes ? "command.dispatch" : "command.prefill_dispatch", 0);
    if (replica_gpus(layout) > job->per_node)
        put_flags(&line, job, "command.nodes", divide_up(replica_gpus(layout), job->per_node));
    if (job->settings.kv_cache == MODEL_KV_CACHE_FP8)
        put_flags(&line, job, "command.fp8_cache", 0);
    double dp = layout.attention_dp ? layout.tp : 1;
    bool counts_all = job->engine->counts_all_ranks;
    put_flags(&line, job, "command.step_tokens", job->engine->step_tokens * (counts_all ? dp : 1));
    /* Each running request takes a token of every step, so vLLM refuses more than a step has. */
    double on_rank = min(ceil(entry->serving.concurrency / dp / entry->decode.replicas),
                         job->engine->step_tokens);
    if (decodes)
        put_flags(&line, job, "command.requests", on_rank * (counts_all ? dp : 1));
    if (entry->prefill.replicas)
        put_flags(&line, job, decodes ? "command.decode" : "command.prefill", 0);
    return (size_t)snprintf(text, text ? capacity_bytes : 0, "%s", line.message);
}
