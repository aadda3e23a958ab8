#include "evaluate.h"

#include "job.h"
#include "models/training/schedules.h"
#include "ranking.h"
#include "rules.h"
#include "sized.h"

#include <math.h>

/* As evaluate(), when `result` already has the mesh and the stages. */
static model_status evaluate_placed(const training_job *job, const model_layout *layout,
                                    evaluation *result, model_error *error)
{
    cost_parts(job, layout, &result->mesh, &result->costs);
    step_inputs inputs = {job, layout, &result->costs, &result->split};
    result->step = (model_step)MODEL_STEP_INIT;
    result->step.domains = result->mesh.domains;
    result->step.idle_gpus = result->mesh.idle_gpus;
    step_memory(&inputs, &result->step);
    pipeline_timing timing = time_pipeline(&inputs);
    step_time(&inputs, &timing, &result->step, &result->totals);
    const model_query *refused = &result->totals.calls.refused;
    return refused->ranks ? model_query_check(job->system, refused, error) : MODEL_OK;
}

model_status evaluate(const training_job *job, const model_layout *layout, evaluation *result,
                      model_error *error)
{
    mesh_place(job, layout, &result->mesh);
    stages_split(job, layout, &result->split);
    return evaluate_placed(job, layout, result, error);
}

/* Keeps the step that is nearer to fitting in memory or, if they are equally near, quicker. */
static void keep_better(model_step *best, const model_step *step)
{
    if (is_better(&(ranked_layout){.excess_bytes = step->excess_bytes, .step_s = step->step_s},
                  &(ranked_layout){.excess_bytes = best->excess_bytes, .step_s = best->step_s}))
        *best = *step;
}

/* Tries each schedule and CP exchange that a checked layout leaves open. */
static model_status find_best_step(const training_job *job, model_layout layout, model_step *best,
                                   model_error *error)
{
    bool tries_alltoall = layout_complete(job, &layout);
    model_schedule asked = layout.schedule;
    layout.schedule = first_schedule(asked);
    do {
        if (schedule_broken_rule(&layout))
            continue;
        evaluation result;
        model_status status = evaluate(job, &layout, &result, error);
        if (status != MODEL_OK)
            return status;
        keep_better(best, &result.step);
        model_layout other = layout;
        other.cp_exchange = MODEL_CP_EXCHANGE_ALLTOALL;
        if (tries_alltoall && evaluate_placed(job, &other, &result, NULL) == MODEL_OK)
            keep_better(best, &result.step);
    } while (next_schedule(asked, &layout));
    return MODEL_OK;
}

model_status model_step_predict(const model_system *system, const model_transformer *transformer,
                                const model_job *job, const model_layout *layout, model_step *step,
                                model_error *error)
{
    if (!sized_is_valid(step))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a step must start from MODEL_STEP_INIT");
    training_job checked;
    model_layout given;
    model_status status = job_import(system, transformer, job, &checked, error);
    if (status == MODEL_OK)
        status = layout_import(layout, &given, error);
    if (status != MODEL_OK)
        return status;
    layout_default_degrees(&given);
    given.zero = given.zero ? given.zero : MODEL_ZERO_OPTIMIZER;
    given.recompute = given.recompute ? given.recompute : MODEL_RECOMPUTE_NONE;
    model_step best = {.excess_bytes = INFINITY};
    status = layout_check(&checked, &given, error);
    if (status == MODEL_OK)
        status = find_best_step(&checked, given, &best, error);
    if (status == MODEL_OK)
        sized_copy(step, &best);
    return status;
}
