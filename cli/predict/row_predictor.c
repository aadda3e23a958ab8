#include "row_predictor.h"

#include "common/messages.h"
#include "common/table.h"
#include "measure/support/units.h"

enum {
    MAX_LISTED_CAUSES = 200
};

bool row_predictor_start(row_predictor *self, const char *system, const option_values *settings,
                         model_error *error)
{
    *self = (row_predictor){
        .system = system, .systems = system_cache_create(settings), .causes = json_array()};
    return !system || system_cache_get(self->systems, system, error);
}

void row_predictor_finish(row_predictor *self)
{
    system_cache_free(self->systems);
    json_decref(self->causes);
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
    size_t position = name_list_position(&self->cause_keys, key);
    if (position == json_array_size(self->causes))
        json_array_append_new(self->causes,
                              json_pack("{so si so sI so}", "system", json_text(system), "rows", 0,
                                        "file", json_text(row->file), "line", (json_int_t)row->line,
                                        "cause", json_text(cause)));
    json_t *rows = json_object_get(json_array_get(self->causes, position), "rows");
    json_integer_set(rows, json_integer_value(rows) + 1);
}

static const model_system *system_for(row_predictor *self, const measurement *row,
                                      model_error *error)
{
    const model_system *system = NULL;
    if (row->system[0])
        system = system_cache_get(self->systems, row->system, error);
    else
        error_set(error, "no system is named; add a system column, or pass --system");
    return system && measurement_is_predictable(row, system, error) ? system : NULL;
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

void row_predictor_complain(const row_predictor *self)
{
    for (size_t i = 0; i < json_array_size(self->causes); i++) {
        const json_t *cause = json_array_get(self->causes, i);
        complain("%s:%lld: %s (%s not predicted)", json_text_at(cause, "file"),
                 json_int_at(cause, "line"), json_text_at(cause, "cause"),
                 count_text(json_number_at(cause, "rows"), "row").text);
    }
}
