/* plan --batch: the step of each row of a CSV file. Nothing is searched. */
#include "plan_output.h"

#include "common/run_batch.h"
#include "common/run_reader.h"
#include "measure/support/allocate.h"
#include "plan_measured.h"

static const table_column added_columns[] = {
    {"predicted_step_s", "predicted_step_s", STYLE_NUMBER},
    {"low_step_s", "low_step_s", STYLE_NUMBER},
    {"high_step_s", "high_step_s", STYLE_NUMBER},
    {"predicted_memory_gib", "predicted_memory_gib", STYLE_NUMBER},
    {"fits", "fits", STYLE_TEXT},
};

static bool predict_row(const void *record, const opened_run *run, void *context,
                        row_result *result, model_error *error)
{
    const training_run *row = record;
    model_step step = MODEL_STEP_INIT;
    if (model_step_predict(run->system, run->model, &row->job, &row->layout, &step, error) !=
        MODEL_OK)
        return false;
    *result = (row_result){.answers = {step.step_s, step.low_step_s, step.high_step_s,
                                       step.memory_bytes / 0x1p30, step.fits}};
    for (size_t i = 0; i < MAX_ROW_NOTES && (i == 0 || result->notes[i - 1]); i++)
        result->notes[i] = model_step_note(run->system, run->model, &row->job, &row->layout, i);
    sentence *corrections = context;
    *corrections = corrections_text(&step);
    size_t count = 0;
    while (count < MAX_ROW_NOTES - 1 && result->notes[count])
        count++;
    if (corrections->text[0])
        result->notes[count] = corrections->text;
    return true;
}

int print_plan_batch(const plan_request *request)
{
    training_run defaults = TRAINING_RUN_INIT;
    defaults.job.measured = request->job.measured;
    sentence corrections;
    record_format format = training_run_format(&defaults, false);
    return run_batch_print(&(run_batch){
        request->flags.batch, &request->flags.systems, request->flags.model, request->flags.format,
        &format, added_columns, COUNT_OF(added_columns), predict_row, &corrections});
}
