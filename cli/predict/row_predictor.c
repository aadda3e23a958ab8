#include "row_predictor.h"

#include "common/messages.h"
#include "common/table.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"

#include <stdlib.h>

enum {
    MAX_LISTED_CAUSES = 200
};

bool row_predictor_start(row_predictor *self, const char *system, const option_values *settings,
                         model_error *error)
{
    *self = (row_predictor){.system = system, .systems = system_cache_create(settings)};
    return !system || system_cache_get(self->systems, system, error);
}

void row_predictor_finish(row_predictor *self)
{
    system_cache_free(self->systems);
    free(self->causes);
    name_list_clear(&self->cause_keys);
}

static void note_cause(row_predictor *self, const measurement *row, const char *cause)
{
    self->unpredicted_rows++;
    const char *system = row->system;
    if (self->cause_keys.count >= MAX_LISTED_CAUSES) {
        system = "";
        cause = "causes too many to list";
    }
    char key[2 * sizeof(model_error)];
    snprintf(key, sizeof key, "%s\n%s", cause, system);
    size_t count = self->cause_keys.count;
    size_t position = name_list_position(&self->cause_keys, key);
    if (position == count) {
        self->causes = grow(self->causes, count, sizeof *self->causes);
        self->causes[count] = (unpredicted){.file = row->file, .line = row->line};
        snprintf(self->causes[count].system, sizeof self->causes->system, "%s", system);
        error_set(&self->causes[count].cause, "%s", cause);
    }
    self->causes[position].rows++;
}

static const model_system *system_for(row_predictor *self, const measurement *row,
                                      model_error *error)
{
    const model_system *system = NULL;
    if (row->system[0])
        system = system_cache_get(self->systems, row->system, error);
    else
        error_set(error, "no system is named; add a system column, or pass --system");
    bool is_usable = system && (self->compares ? measurement_is_comparable(row, system, error)
                                               : measurement_is_predictable(row, system, error));
    return is_usable ? system : NULL;
}

const model_system *row_predictor_predict(row_predictor *self, measurement *row,
                                          model_prediction *prediction)
{
    if (self->system)
        row->system = self->system;
    model_error error;
    const model_system *system = system_for(self, row, &error);
    if (system && model_predict(system, &row->query, prediction) == MODEL_OK) {
        if (self->curves)
            curve_set_add(self->curves, row, size_point_of(row->query.bytes, prediction));
        return system;
    }
    if (system)
        model_query_check(system, &row->query, &error);
    note_cause(self, row, error.message);
    return NULL;
}

json_t *row_predictor_causes_json(const row_predictor *self)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < self->cause_keys.count; i++) {
        const unpredicted *at = &self->causes[i];
        json_array_append_new(rows, json_pack("{so sI so sI so}", "system", json_text(at->system),
                                              "rows", (json_int_t)at->rows, "file",
                                              json_text(at->file), "line", (json_int_t)at->line,
                                              "cause", json_text(at->cause.message)));
    }
    return rows;
}

void row_predictor_complain(const row_predictor *self)
{
    for (size_t i = 0; i < self->cause_keys.count; i++) {
        const unpredicted *at = &self->causes[i];
        complain("%s:%ld: %s (%s not predicted)", at->file, at->line, at->cause.message,
                 count_text((double)at->rows, "row").text);
    }
}
