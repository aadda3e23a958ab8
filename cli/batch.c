#include "batch.h"

#include "batch_output.h"
#include "common/errors.h"
#include "common/measurement_reader.h"
#include "row_predictor.h"

static bool predict_rows(measurement_reader *reader, row_predictor *predictor, batch_output *output,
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
        if (!batch_output_add(output, &cells, &row, is_predicted ? &prediction : NULL, error))
            return error_prefix(error, "%s:%ld: ", row.file, row.line);
    }
}

static bool predict_file(const char *path, row_predictor *predictor, output_format format,
                         model_error *error)
{
    FILE *file = input_open(path, error);
    if (!file)
        return false;
    measurement_reader *reader = measurement_reader_open(file, input_name(path), false, error);
    bool ok = reader != NULL;
    if (ok) {
        batch_output *output = batch_output_start(format, measurement_reader_header(reader));
        ok = predict_rows(reader, predictor, output, error);
        batch_output_finish(output, ok);
        measurement_reader_close(reader);
    }
    input_close(file);
    return ok;
}

int batch_predict(const char *path, const char *system, const option_values *settings,
                  output_format format)
{
    model_error error;
    row_predictor predictor;
    bool ok = row_predictor_start(&predictor, system, settings, &error) &&
              predict_file(path, &predictor, format, &error);
    row_predictor_complain(&predictor);
    int status = predictor.unpredicted_rows > 0 ? STATUS_BAD_INPUT : STATUS_OK;
    row_predictor_finish(&predictor);
    return ok ? status : complain("%s", error.message);
}
