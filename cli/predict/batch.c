#include "batch.h"

#include "common/batch_output.h"
#include "common/messages.h"
#include "measure/support/allocate.h"
#include "measure/support/units.h"
#include "measure/timings/measurement_csv.h"
#include "report/curve_set.h"
#include "report/page.h"
#include "row_predictor.h"

static const table_column added_columns[] = {
    {"predicted_us", "predicted_us", STYLE_TWO_DECIMALS},
    {"low_us", "low_us", STYLE_TWO_DECIMALS},
    {"high_us", "high_us", STYLE_TWO_DECIMALS},
};

static bool predict_rows(record_reader *reader, row_predictor *predictor, batch_output *output,
                         model_error *error)
{
    for (;;) {
        measurement row;
        csv_row cells;
        if (!measurement_reader_next(reader, &row, &cells, error))
            return false;
        if (cells.count == 0)
            return true;
        model_prediction prediction = MODEL_PREDICTION_INIT;
        bool is_predicted = row_predictor_predict(predictor, &row, &prediction) != NULL;
        const double times_us[] = {prediction.time_s * 1e6, prediction.low_s * 1e6,
                                   prediction.high_s * 1e6};
        if (!batch_output_add(output, &cells, &row, is_predicted ? times_us : NULL, error))
            return error_prefix(error, "%s:%ld: ", row.file, row.line);
    }
}

static bool predict_file(const char *path, row_predictor *predictor, output_format format,
                         model_error *error)
{
    FILE *file = input_open(path, error);
    if (!file)
        return false;
    record_reader *reader = measurement_reader_open(file, input_name(path), false, error);
    bool ok = reader != NULL;
    if (ok) {
        batch_output *output =
            batch_output_start(format, reader, added_columns, COUNT_OF(added_columns));
        ok = predict_rows(reader, predictor, output, error);
        batch_output_finish(output, ok);
        record_reader_close(reader);
    }
    input_close(file);
    return ok;
}

static void print_page_body(FILE *out, const void *context)
{
    const row_predictor *predictor = context;
    if (predictor->unpredicted.rows > 0)
        html_element(out, "p", "%s could not be predicted.",
                     count_text((double)predictor->unpredicted.rows, "row").text);
    print_residual_section(out, predictor->curves);
    print_curves_section(out, predictor->curves);
}

int batch_predict(const predict_flags *flags, output_format format)
{
    model_error error;
    row_predictor predictor;
    curve_set curves = {0};
    bool ok = row_predictor_start(&predictor, flags->systems.names.items[0],
                                  &flags->systems.settings, &error);
    predictor.curves = flags->report ? &curves : NULL;
    ok = ok && predict_file(flags->batch, &predictor, format, &error);
    curve_set_sort(&curves);
    if (ok && flags->report)
        ok = page_write(flags->report, "Predictions", print_page_body, &predictor, &error);
    row_causes_complain(&predictor.unpredicted);
    int status = predictor.unpredicted.rows > 0 ? STATUS_BAD_INPUT : STATUS_OK;
    row_predictor_finish(&predictor);
    curve_set_clear(&curves);
    return ok ? status : complain("%s", error.message);
}
