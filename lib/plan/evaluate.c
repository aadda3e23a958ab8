#include "evaluate.h"

#include "error.h"
#include "job.h"
#include "sized.h"

/* With the mesh and the split that `result` has. */
static model_status evaluate_placed(const training_job *job, const model_layout *layout,
                                    evaluation *result, model_error *error)
{
    parts_cost(job, layout, &result->mesh, &result->costs);
    step_basis basis = {job, layout, &result->costs, &result->split};
    result->step = (model_step)MODEL_STEP_INIT;
    step_memory(&basis, &result->step);
    pace found = find_pace(&basis);
    step_time(&basis, &found, &result->step, &result->book);
    const model_query *refused = &result->book.calls.refused;
    return refused->ranks ? model_query_check(job->system, refused, error) : MODEL_OK;
}

model_status evaluate(const training_job *job, const model_layout *layout, evaluation *result,
                      model_error *error)
{
    mesh_place(job, layout, &result->mesh);
    stages_split(job->model, layout->pp, layout->vp, &result->split);
    return evaluate_placed(job, layout, result, error);
}

model_status model_step_predict(const model_system *system, const model_transformer *transformer,
                                const model_job *job, const model_layout *layout, model_step *step,
                                model_error *error)
{
    if (!sized_is_valid(step))
        return FAIL(error, MODEL_ERROR_ARGUMENT, "a step must start from MODEL_STEP_INIT");
    training_job checked;
    model_layout whole;
    model_status status = job_import(system, transformer, job, &checked, error);
    if (status == MODEL_OK)
        status = layout_import(layout, &whole, error);
    if (status != MODEL_OK)
        return status;
    layout_close_degrees(&whole);
    whole.zero = whole.zero ? whole.zero : MODEL_ZERO_OPTIMIZER;
    whole.recompute = whole.recompute ? whole.recompute : MODEL_RECOMPUTE_NONE;
    status = layout_check(&checked, &whole, error);
    if (status != MODEL_OK)
        return status;
    bool may_swap = layout_complete(&checked, &whole);
    evaluation result;
    status = evaluate(&checked, &whole, &result, error);
    if (status != MODEL_OK)
        return status;
    model_step chosen = result.step;
    whole.cp_exchange = MODEL_CP_EXCHANGE_ALLTOALL;
    if (may_swap && evaluate_placed(&checked, &whole, &result, NULL) == MODEL_OK &&
        result.step.step_s < chosen.step_s)
        chosen = result.step;
    sized_copy(step, &chosen);
    return MODEL_OK;
}
