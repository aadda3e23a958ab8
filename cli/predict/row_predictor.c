#include "row_predictor.h"

#include "measure/support/allocate.h"
#include "measure/timings/measurement_csv.h"

void row_predictor_start(row_predictor *self, const option_values *settings)
{
    model_error error;
    self->systems.settings = settings;
    die_unless(!self->system || open_cache_get(&self->systems, self->system, &error), &error);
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
        if (self->keeps_curves)
            curve_set_add(&self->curves, row, size_point_of(row->query.bytes, prediction));
        return system;
    }
    if (system)
        model_query_check(system, &row->query, &error);
    row_causes_add(&self->unpredicted, row->file, row->line, row->system, error.message);
    return NULL;
}

static void predict_rows(record_reader *reader, row_predictor *predictor, batch_output *output)
{
    for (;;) {
        measurement row;
        csv_row cells;
        model_error error;
        die_unless(measurement_reader_next(reader, &row, &cells, &error), &error);
        if (cells.count == 0)
            return;
        model_prediction prediction = MODEL_PREDICTION_INIT;
        bool is_predicted = row_predictor_predict(predictor, &row, &prediction) != NULL;
        const double times_us[] = {prediction.time_s * 1e6, prediction.low_s * 1e6,
                                   prediction.high_s * 1e6};
        batch_output_add(output, &cells, &row, is_predicted ? times_us : NULL);
    }
}

static void print_page_body(FILE *out, const void *context)
{
    const row_predictor *predictor = context;
    if (predictor->unpredicted.rows > 0)
        html_element(out, "p", "%s could not be predicted.",
                     count_text((double)predictor->unpredicted.rows, "row").text);
    print_residual_section(out, &predictor->curves);
    print_curves_section(out, &predictor->curves);
}

int predict_batch(const request *flags)
{
    static const table_column added[] = {{"predicted_us", .style = STYLE_TWO_DECIMALS},
                                         {"low_us", .style = STYLE_TWO_DECIMALS},
                                         {"high_us", .style = STYLE_TWO_DECIMALS}};
    static row_predictor predictor;
    predictor = (row_predictor){flags->system_names.items[0], .keeps_curves = flags->report};
    row_predictor_start(&predictor, &flags->settings);
    model_error error;
    FILE *file = input_open(flags->batch, &error);
    record_reader *reader =
        file ? measurement_reader_open(file, input_name(flags->batch), false, &error) : NULL;
    die_unless(reader != NULL, &error);
    batch_output *output = batch_output_start(flags->format, reader, added, COUNT_OF(added));
    predict_rows(reader, &predictor, output);
    batch_output_finish(output);
    record_reader_close(reader);
    input_close(file);
    row_causes_print(&predictor.unpredicted, true);
    curve_set_sort(&predictor.curves);
    request_write_page(flags, "Predictions", print_page_body, &predictor);
    return predictor.unpredicted.rows > 0 ? STATUS_BAD_INPUT : STATUS_OK;
}
