#include "common/run_reader.h"

#include "common/messages.h"
#include "measure/support/allocate.h"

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
static void open_names(run_reader *self, run_names *names)
{
    self->model = NULL;
    names->system = self->given.system ? self->given.system : names->system;
    names->model = self->given.model ? self->given.model : names->model;
    if (!names->system || !names->model) {
        const char *what = names->system ? "model" : "system";
        error_set(&self->failure, "no %s is named; add a %s column, or pass --%s", what, what,
                  what);
        return;
    }
    bool is_from_flag = self->given.model || names->model == self->default_model;
    char beside_file[PATH_MAX];
    if (!is_from_flag)
        find_model(self->cells.file, names->model, beside_file);
    self->system = open_cache_get(&self->systems, names->system, &self->failure);
    if (self->system)
        self->model = open_cache_get(&self->models, is_from_flag ? names->model : beside_file,
                                     &self->failure);
}

run_reader *run_reader_open(const char *path, record_format format, run_names given,
                            const option_values *settings)
{
    const run_names *defaults = format.defaults;
    run_reader *self = allocate(1, sizeof *self);
    *self = (run_reader){allocate(1, format.record_bytes), .given = given,
                         .default_model = defaults->model, .systems.settings = settings};
    model_error error;
    die_unless(!given.system || open_cache_get(&self->systems, given.system, &error), &error);
    die_unless(!given.model || open_cache_get(&self->models, given.model, &error), &error);
    self->file = input_open(path, &error);
    self->records =
        self->file ? record_reader_open(self->file, input_name(path), &format, &error) : NULL;
    die_unless(self->records != NULL, &error);
    return self;
}

bool run_reader_next(run_reader *self)
{
    model_error error;
    die_unless(record_reader_next(self->records, self->record, &self->cells, &error), &error);
    if (self->cells.count > 0)
        open_names(self, self->record);
    return self->cells.count > 0;
}

void run_reader_refuse(const run_reader *self, const model_error *error)
{
    die("%s:%ld: %s", self->cells.file, self->cells.line, error->message);
}

void run_reader_close(run_reader *self)
{
    record_reader_close(self->records);
    input_close(self->file);
    open_cache_clear(&self->models);
    open_cache_clear(&self->systems);
    free(self->record);
    free(self);
}
