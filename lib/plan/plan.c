/* Making a plan, and reading its layouts and their collectives. */
#include "plan.h"

#include "error.h"
#include "evaluate.h"
#include "models/arithmetic.h"
#include "models/training/mesh.h"
#include "models/training/uncertainty.h"
#include "sized.h"
#include "system.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void note_extra_domains(model_plan *plan, size_t index)
{
    const training_job *job = &plan->job;
    device_mesh mesh;
    mesh_place(job, plan_layout_at(plan, index), &mesh);
    int gpus = job->settings.gpus;
    if (mesh.idle_gpus)
        (void)snprintf(plan->domain_notes[index], DOMAIN_NOTE_BYTES,
                       "this layout takes %d racks of %d and leaves %d GPUs idle, so that no group "
                       "straddles more racks than it must; %d GPUs would fit in %d",
                       mesh.domains, job->per_domain, mesh.idle_gpus, gpus,
                       divide_up(gpus, job->per_domain));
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
    order_text(&fresh->job, fresh->order);
    fresh->job.settings.order = fresh->order;
    for (size_t i = 0; i < fresh->found.count; i++)
        note_extra_domains(fresh, i);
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

/* The ties end at the first layout that is clearly slower than the best. */
static bool ties_reach(const model_plan *plan, size_t index)
{
    evaluation result;
    evaluate(&plan->job, plan_layout_at(plan, 0), &result, NULL);
    model_step best = result.step;
    for (size_t i = 1; i <= index; i++) {
        evaluate(&plan->job, plan_layout_at(plan, i), &result, NULL);
        if (!steps_tie(&plan->job, &best, &result.step))
            return false;
    }
    return true;
}

model_status model_plan_layout(const model_plan *plan, size_t index, model_layout *layout,
                               model_step *step)
{
    const model_layout *chosen = plan_layout_at(plan, index);
    if (!chosen || (layout && !sized_is_valid(layout)) || (step && !sized_is_valid(step)))
        return MODEL_ERROR_ARGUMENT;
    if (layout)
        sized_copy(layout, chosen);
    if (step) {
        evaluation result;
        evaluate(&plan->job, chosen, &result, NULL);
        result.step.tied = result.step.fits && ties_reach(plan, index);
        sized_copy(step, &result.step);
    }
    return MODEL_OK;
}

static double tokens_per_gpu_s(const model_plan *plan, size_t index)
{
    if (!plan_layout_at(plan, index) || plan->found.layouts[index].excess_bytes > 0)
        return NAN;
    const model_job *job = &plan->job.settings;
    return (double)job->global_batch * job->seq / job->gpus / plan->found.layouts[index].step_s;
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
    evaluation result;
    evaluate(&plan->job, layout, &result, NULL);
    const collective_totals *totals = &result.totals;
    size_t count = 0;
    for (call_purpose purpose = 0; purpose < PURPOSES; purpose++) {
        const predicted_call *call = &totals->calls.of[purpose];
        if (!call->bytes || totals->counts[purpose] == 0)
            continue;
        const mesh_group *group = &result.mesh.groups[purposes[purpose].group];
        list[count++] = (model_collective){
            .size = sizeof *list,
            .purpose = purposes[purpose].text,
            .dimension = purposes[purpose].dimension,
            .op = call->op,
            .algorithm = call->algorithm,
            .ranks = group->ranks,
            .stride = group->stride,
            .tier = call->tier,
            .tier_name = call->tier < 0 ? "" : plan->job.system->state.tier_names[call->tier],
            .bytes = call->bytes,
            .count = llround(totals->counts[purpose]),
            .time_s = call->cost.time_s,
            .total_s = total_cost(totals, purpose).time_s,
            .exposed_s = totals->exposed_s[purpose],
        };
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
