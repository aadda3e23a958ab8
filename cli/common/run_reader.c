#include "common/run_reader.h"

#include "measure/support/allocate.h"
#include "measure/support/errors.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const input_field run_fields[] = {
    {"system", offsetof(run_names, system), .kind = INPUT_TEXT},
    {"model", offsetof(run_names, model), .kind = INPUT_TEXT},
    {0},
};

record_format training_run_format(const training_run *defaults, bool reads_step)
{
    static const input_field timing_fields[] = {
        {"step_s", offsetof(training_run, step_s), .kind = INPUT_RATIO, .unit_s = 1},
        {0},
    };
    return (record_format){.parts = {{run_fields, offsetof(training_run, names)},
                                     {job_fields, offsetof(training_run, job)},
                                     {layout_fields, offsetof(training_run, layout)},
                                     {reads_step ? timing_fields : NULL, 0}},
                           .defaults = defaults,
                           .record_bytes = sizeof *defaults};
}

record_format serving_run_format(const serving_run *defaults, bool reads_times)
{
    static const input_field time_fields[] = {
        {"ttft_ms", offsetof(serving_run, ttft_s), .kind = INPUT_RATIO, .unit_s = 1e-3},
        {"tpot_ms", offsetof(serving_run, tpot_s), .kind = INPUT_RATIO, .unit_s = 1e-3},
        {"output_tokens_per_s", offsetof(serving_run, tokens_per_s), .kind = INPUT_RATIO,
         .minimum = 1e-9},
        {0},
    };
    return (record_format){.parts = {{run_fields, offsetof(serving_run, names)},
                                     {service_fields, offsetof(serving_run, service)},
                                     {deployment_fields, offsetof(serving_run, deployment)},
                                     {reads_times ? time_fields : NULL, 0}},
                           .defaults = defaults,
                           .record_bytes = sizeof *defaults};
}

struct run_reader {
    const char *path;
    FILE *file;
    record_reader *records;
    const record_format *format;
    run_names given;
    open_cache systems;
    open_cache models;
};

/* A cell is a path from the CSV file's folder, or else the NAME of models/NAME.json there. */
static void find_model(const char *csv_path, const char *cell, char path[PATH_MAX])
{
    const char *slash = cell[0] == '/' ? NULL : strrchr(csv_path, '/');
    int folder_length = slash ? (int)(slash + 1 - csv_path) : 0;
    char named[PATH_MAX];
    snprintf(path, PATH_MAX, "%.*s%s", folder_length, csv_path, cell);
    snprintf(named, PATH_MAX, "%.*smodels/%s.json", folder_length, csv_path, cell);
    if (access(path, F_OK) != 0 && access(named, F_OK) == 0)
        memcpy(path, named, PATH_MAX);
}

/* Puts the given names in place of the row's, and opens them. */
static void open_run(run_reader *self, run_names *names, opened_run *run)
{
    names->system = self->given.system ? self->given.system : names->system;
    names->model = self->given.model ? self->given.model : names->model;
    if (!names->system || !names->model) {
        const char *what = names->system ? "model" : "system";
        error_set(&run->failure, "no %s is named; add a %s column, or pass --%s", what, what, what);
        return;
    }
    const run_names *defaults = self->format->defaults;
    char beside_file[PATH_MAX];
    bool is_from_flag = self->given.model || names->model == defaults->model;
    if (!is_from_flag)
        find_model(self->path, names->model, beside_file);
    run->system = open_cache_get(&self->systems, names->system, &run->failure);
    if (run->system)
        run->model =
            open_cache_get(&self->models, is_from_flag ? names->model : beside_file, &run->failure);
}

run_reader *run_reader_open(const char *path, const record_format *format, run_names given,
                            const option_values *settings, model_error *error)
{
    run_reader *self = allocate(1, sizeof *self);
    *self = (run_reader){path, .format = format, given, .systems.settings = settings};
    if ((!given.system || open_cache_get(&self->systems, given.system, error)) &&
        (!given.model || open_cache_get(&self->models, given.model, error)))
        self->file = input_open(path, error);
    if (self->file)
        self->records = record_reader_open(self->file, input_name(path), format, error);
    if (self->records)
        return self;
    run_reader_close(self);
    return NULL;
}

void run_reader_close(run_reader *reader)
{
    if (!reader)
        return;
    if (reader->records)
        record_reader_close(reader->records);
    if (reader->file)
        input_close(reader->file);
    open_cache_clear(&reader->models);
    open_cache_clear(&reader->systems);
    free(reader);
}

const record_reader *run_reader_records(const run_reader *reader)
{
    return reader->records;
}

bool run_reader_visit(run_reader *reader, run_visitor *visit, void *context, model_error *error)
{
    void *record = allocate(1, reader->format->record_bytes);
    csv_row cells;
    bool ok = record_reader_next(reader->records, record, &cells, error);
    while (ok && cells.count > 0) {
        opened_run run = {.file = input_name(reader->path), .cells = &cells};
        open_run(reader, record, &run);
        ok = (visit(record, &run, context, error) ||
              error_prefix(error, "%s:%ld: ", run.file, cells.line)) &&
             record_reader_next(reader->records, record, &cells, error);
    }
    free(record);
    return ok;
}
