#include "evaluate.h"

#include "choices.h"
#include "framework_rules.h"
#include "job.h"
#include "models/training/schedules.h"
#include "models/training/uncertainty.h"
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
    double train_hours = job->settings.train_tokens / result->step.tokens_per_s / 3600;
    result->step.train_days = train_hours / 24;
    result->step.train_cost = train_hours * job->settings.gpus * job->settings.price;
    step_uncertainty(job, &result->step);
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

typedef struct timed_layout {
    model_layout layout;
    model_step step;
} timed_layout;

/* Keeps the step that is nearer to fitting in memory or, if they are equally near, quicker. */
static void keep_better(timed_layout *best, const model_layout *layout, const evaluation *result)
{
    const model_step *step = &result->step;
    if (is_better(&(ranked_layout){.excess_bytes = step->excess_bytes, .step_s = step->step_s},
                  &(ranked_layout){.excess_bytes = best->step.excess_bytes,
                                   .step_s = best->step.step_s})) {
        *best = (timed_layout){*layout, *step};
        best->layout.dispatch = result->costs.batch.dispatch;
    }
}

/* Tries each schedule and CP exchange that a checked layout leaves open. */
static model_status find_best_step(const training_job *job, model_layout layout, timed_layout *best,
                                   model_error *error)
{
    layout_complete(job, &layout);
    unsigned exchanges = cp_exchanges_to_try(job, &layout, false);
    evaluation result;
    mesh_place(job, &layout, &result.mesh);
    model_status status = MODEL_OK;
    FOR_EACH_IN (layout.schedule, schedules_to_try(job, &layout)) {
        if (schedule_broken_rule(&layout))
            continue;
        stages_split(job, &layout, &result.split);
        FOR_EACH_IN (layout.cp_exchange, exchanges) {
            status = evaluate_placed(job, &layout, &result, error);
            if (status == MODEL_OK)
                keep_better(best, &layout, &result);
        }
    }
    return isinf(best->step.excess_bytes) ? status : MODEL_OK;
}

static model_status time_given_layout(const training_job *job, const model_layout *callers,
                                      timed_layout *best, model_error *error)
{
    model_layout given;
    model_status status = layout_import(callers, &given, error);
    if (status != MODEL_OK)
        return status;
    layout_default_degrees(&given);
    layout_default_options(&given);
    if (!given.zero)
        given.zero = has_bit(job->framework->zero_stages, MODEL_ZERO_OPTIMIZER)
                         ? MODEL_ZERO_OPTIMIZER
                         : MODEL_ZERO_FULL;
    given.recompute = given.recompute ? given.recompute : MODEL_RECOMPUTE_NONE;
    best->step = (model_step){.excess_bytes = INFINITY};
    status = layout_check(job, &given, error);
    return status == MODEL_OK ? find_best_step(job, given, best, error) : status;
}

model_status predict_given(const training_job *job, const model_layout *callers, model_step *step,
                           model_error *error)
{
    timed_layout best;
    model_status status = time_given_layout(job, callers, &best, error);
    if (status == MODEL_OK)
        *step = best.step;
    return status;
}

model_status model_step_predict(const model_system *system, const model_transformer *transformer,
                                const model_job *job, const model_layout *layout, model_step *step,
                                model_error *error)
{
    if (!sized_is_valid(step))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a step must start from MODEL_STEP_INIT");
    training_job checked;
    timed_layout best;
    model_status status = job_import(system, transformer, job, &checked, error);
    if (status == MODEL_OK)
        status = time_given_layout(&checked, layout, &best, error);
    if (status == MODEL_OK)
        sized_copy(step, &best.step);
    return status;
}

const char *model_step_note(const model_system *system, const model_transformer *transformer,
                            const model_job *job, const model_layout *layout, size_t which)
{
    training_job checked;
    timed_layout best;
    bool is_timed = job_import(system, transformer, job, &checked, NULL) == MODEL_OK &&
                    time_given_layout(&checked, layout, &best, NULL) == MODEL_OK;
    return is_timed ? refusal_note(&checked, &best.layout, &which) : NULL;
}
