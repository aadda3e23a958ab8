/* Predicts one all-reduce, on the system or file that the first argument names.
 *
 *     cc predict.c $(pkg-config --cflags --libs flitwise) -o predict
 */
#include <flitwise/model.h>

#include <stdio.h>
#include <stdlib.h>

static model_status print_prediction(const model_system *system, model_error *error)
{
    model_query query = MODEL_QUERY_INIT;
    query.op = MODEL_ALL_REDUCE;
    query.ranks = 64;
    query.bytes = 1 << 30;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if (model_predict(system, &query, &prediction) != MODEL_OK)
        return model_query_check(system, &query, error); /* the same status, with its cause */

    printf("%s: %.2f ms (%.2f to %.2f) by %s, bus bandwidth %.0f GB/s\n", model_system_name(system),
           prediction.time_s * 1e3, prediction.low_s * 1e3, prediction.high_s * 1e3,
           model_word(MODEL_WORDS_ALGORITHM, prediction.algorithm),
           prediction.bus_bandwidth_bytes_per_s / 1e9);
    return MODEL_OK;
}

int main(int argc, char **argv)
{
    model_system *system = NULL;
    model_error error;
    model_status status = model_system_open(argc > 1 ? argv[1] : "dgx-h100", &system, &error);
    if (status == MODEL_OK)
        status = print_prediction(system, &error);
    if (status != MODEL_OK)
        fprintf(stderr, "%s\n", error.message);
    model_system_close(system);
    return status == MODEL_OK ? EXIT_SUCCESS : EXIT_FAILURE;
}
