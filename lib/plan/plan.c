/* Making a plan, and reading its layouts and their collectives. */
#include "plan.h"

#include "sized.h"

#include <stdio.h>
#include <stdlib.h>

/* The ties end at the first layout that is clearly slower than the best. */
static void describe_layouts(model_plan *plan)
{
    const training_job *job = &plan->job;
    int gpus = job->settings.gpus;
    bool ties = true;
    for (size_t i = 0; i < plan->found.count; i++) {
        evaluation trial;
        model_step *step = &plan->steps[i];
        *step = evaluate(job, plan_layout_at(plan, i), &trial)->result;
        ties = ties && steps_tie(job, &plan->steps[0], step);
        step->tied = step->fits && ties;
        if (step->idle_gpus)
            (void)snprintf(plan->domain_notes[i], sizeof *plan->domain_notes,
                           "this layout takes %d racks of %d and leaves %d GPUs idle, so that no "
                           "group straddles more racks than it must; %d GPUs would fit in %d",
                           step->domains, job->per_domain, step->idle_gpus, gpus,
                           divide_up(gpus, job->per_domain));
    }
}

model_status model_plan_search(const model_system *system, const model_transformer *transformer,
                               const model_job *job, const model_layout *given, model_plan **plan,
                               model_error *error)
{
    if (!plan)
        return FAIL(error, MODEL_ERROR_ARGUMENT, "an output is needed");
    model_plan *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_NO_MEMORY(error);
    model_status status = job_import(system, transformer, job, &fresh->job, error);
    if (status == MODEL_OK)
        status = layout_import(given, &fresh->given, error);
    if (status == MODEL_OK)
        status = search_layouts(&fresh->job, &fresh->given, &fresh->found, error);
    if (status != MODEL_OK) {
        model_plan_close(fresh);
        return status;
    }
    describe_layouts(fresh);
    *plan = fresh;
    return MODEL_OK;
}

void model_plan_close(model_plan *plan)
{
    free(plan);
}

size_t model_plan_count(const model_plan *plan)
{
    return plan ? plan->found.count : 0;
}

size_t model_plan_searched(const model_plan *plan)
{
    return plan ? plan->found.searched : 0;
}

model_status model_plan_job(const model_plan *plan, model_job *job)
{
    if (!plan || !sized_is_valid(job))
        return MODEL_ERROR_ARGUMENT;
    sized_copy(job, &plan->job.settings);
    return MODEL_OK;
}

model_status model_plan_layout(const model_plan *plan, size_t index, model_layout *layout,
                               model_step *step)
{
    const model_layout *chosen = plan_layout_at(plan, index);
    if (!chosen || (layout && !sized_is_valid(layout)) || (step && !sized_is_valid(step)))
        return MODEL_ERROR_ARGUMENT;
    if (layout)
        sized_copy(layout, chosen);
    if (step)
        sized_copy(step, &plan->steps[index]);
    return MODEL_OK;
}

static double tokens_per_gpu_s(const model_plan *plan, size_t index)
{
    bool fits = plan_layout_at(plan, index) && plan->steps[index].fits;
    return fits ? plan->steps[index].tokens_per_s / plan->job.settings.gpus : NAN;
}

double model_plan_scaling_efficiency(const model_plan *plan, size_t index,
                                     const model_plan *baseline)
{
    return tokens_per_gpu_s(plan, index) / tokens_per_gpu_s(baseline, 0);
}

/* Fills `list` and returns its length, which is 0 for a bad index. */
static size_t list_collectives(const model_plan *plan, size_t index,
                               model_collective list[PURPOSES])
{
    const model_layout *layout = plan_layout_at(plan, index);
    if (!layout)
        return 0;
    evaluation trial;
    const training_call *calls = evaluate(&plan->job, layout, &trial)->calls;
    size_t count = 0;
    for (call_purpose purpose = 0; purpose < PURPOSES; purpose++) {
        const training_call *call = &calls[purpose];
        if (call->bytes == 0 || call->count == 0)
            continue;
        model_collective *shown = &list[count++];
        *shown = describe_call(plan->job.system, &call->query, &call->prediction);
        shown->purpose = purposes[purpose].text;
        shown->dimension = purposes[purpose].dimension;
        shown->count = llround(call->count);
        shown->time_s = call->cost.time_s;
        shown->total_s = call->count * call->cost.time_s;
        shown->exposed_s = call->exposed_s;
    }
    return count;
}

size_t model_plan_collective_count(const model_plan *plan, size_t index)
{
    model_collective list[PURPOSES];
    return list_collectives(plan, index, list);
}

model_status model_plan_collective(const model_plan *plan, size_t index, size_t which,
                                   model_collective *call)
{
    model_collective list[PURPOSES];
    if (which >= list_collectives(plan, index, list) || !sized_is_valid(call))
        return MODEL_ERROR_ARGUMENT;
    sized_copy(call, &list[which]);
    return MODEL_OK;
}
