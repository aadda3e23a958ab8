#include "row_predictor.h"

#include "measure/support/errors.h"

bool row_predictor_start(row_predictor *self, const char *system, const option_values *settings,
                         model_error *error)
{
    *self = (row_predictor){.system = system, .systems = system_cache(settings)};
    return !system || open_cache_get(&self->systems, system, error);
}

void row_predictor_finish(row_predictor *self)
{
    open_cache_clear(&self->systems);
    row_causes_clear(&self->unpredicted);
}

static const model_system *system_for(row_predictor *self, const measurement *row,
                                      model_error *error)
{
    const model_system *system = NULL;
    if (row->system[0])
        system = open_cache_get(&self->systems, row->system, error);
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
    row_causes_add(&self->unpredicted, row->file, row->line, row->system, error.message);
    return NULL;
}
