#include "ranking/measured.h"

#include "measure/support/errors.h"

typedef struct reading {
    const measured_file *file;
    model_runs *runs;
    size_t count;
} reading;

static bool add_row(const void *record, const opened_run *run, void *context, model_error *error)
{
    reading *self = context;
    if (!self->file->has_time(record))
        return true;
    self->count++;
    if (!run->model)
        return error_set(error, "%s", run->failure.message);
    return self->file->add(self->runs, record, run, error) == MODEL_OK;
}

/* A batch's --system and --model replace every row's, here as in the batch itself. */
bool measured_read(const ranking_request *flags, const measured_file *file, model_runs *runs,
                   model_error *error)
{
    run_names given = flags->batch ? flags_names(flags) : (run_names){0};
    run_reader *reader =
        run_reader_open(flags->measured, &file->format, given, &flags->systems.settings, error);
    reading self = {file, runs, 0};
    bool ok = reader && run_reader_visit(reader, add_row, &self, error);
    run_reader_close(reader);
    return ok && (self.count ||
                  error_set(error, "%s: no row has %s", flags->measured, file->time_columns));
}
