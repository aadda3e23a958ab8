#include "common/run_batch.h"

#include "common/batch_output.h"
#include "common/messages.h"
#include "common/row_causes.h"

typedef struct batch_state {
    const run_batch *batch;
    batch_output *output;
    row_causes failures;
    row_causes notes;
} batch_state;

static bool print_row(const void *record, const opened_run *run, void *context, model_error *error)
{
    batch_state *self = context;
    row_result result = {0};
    model_error failure = run->failure;
    bool is_predicted =
        run->model && self->batch->predict(record, run, self->batch->context, &result, &failure);
    if (!is_predicted)
        row_causes_add(&self->failures, run->file, run->cells->line, "", failure.message);
    for (size_t i = 0; is_predicted && model_transformer_note(run->model, i); i++) {
        model_error note;
        error_set(&note, "model: %s", model_transformer_note(run->model, i));
        row_causes_add(&self->notes, run->file, run->cells->line, "", note.message);
    }
    for (size_t i = 0; i < MAX_ROW_NOTES && result.notes[i]; i++)
        row_causes_add(&self->notes, run->file, run->cells->line, "", result.notes[i]);
    return batch_output_add(self->output, run->cells, record, is_predicted ? result.answers : NULL,
                            error);
}

int run_batch_print(const run_batch *batch)
{
    model_error error;
    run_names given = {batch->systems->names.items[0], batch->model};
    run_reader *reader =
        run_reader_open(batch->path, batch->format, given, &batch->systems->settings, &error);
    if (!reader)
        return complain("%s", error.message);
    batch_state self = {.batch = batch,
                        .output = batch_output_start(batch->output, run_reader_records(reader),
                                                     batch->added, batch->added_count)};
    bool ok = run_reader_visit(reader, print_row, &self, &error);
    batch_output_finish(self.output, ok);
    row_causes_warn(&self.notes);
    row_causes_complain(&self.failures);
    int status = self.failures.rows > 0 ? STATUS_BAD_INPUT : STATUS_OK;
    row_causes_clear(&self.notes);
    row_causes_clear(&self.failures);
    run_reader_close(reader);
    return ok ? status : complain("%s", error.message);
}
