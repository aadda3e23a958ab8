#include "refit/tuning.h"

#include "common/run_reader.h"

static bool predict_step(const model_system *system, const model_transformer *model,
                         const void *record, predicted_time *predicted, model_error *error)
{
    const training_run *run = record;
    model_step step = MODEL_STEP_INIT;
    model_shape shape = MODEL_SHAPE_INIT;
    if (model_step_predict(system, model, &run->job, &run->layout, &step, error) != MODEL_OK)
        return false;
    model_transformer_shape(model, &shape);
    *predicted = (predicted_time){step.step_s, step.high_step_s,
                                  shape.experts ? "accelerator.training.expert_error"
                                                : "accelerator.training.error"};
    return true;
}

run_kind training_steps(void)
{
    static const training_run defaults = TRAINING_RUN_INIT;
    return (run_kind){training_run_format(&defaults, true),
                      {{"step", offsetof(training_run, step_s), predict_step, 1}},
                      {"accelerator.training.", "frameworks."}};
}
