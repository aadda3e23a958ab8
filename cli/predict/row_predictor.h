/* Predicts the rows of CSV files, for `predict --batch` and `validate`. */
#ifndef FLITWISE_CLI_ROW_PREDICTOR_H
#define FLITWISE_CLI_ROW_PREDICTOR_H

#include "report/curve_set.h"
#include "request/batch.h"
#include "request/request.h"

typedef struct row_predictor {
    const char *system; /* overrides each row's; may be NULL */
    bool compares;      /* rows whose timings cannot be scored count as not predicted */
    bool keeps_curves;  /* for --report */
    open_cache systems;
    row_causes unpredicted;
    curve_set curves;
} row_predictor;

/* Set the first three members beforehand. It ends the program if `system` cannot be opened. */
void row_predictor_start(row_predictor *self, const option_values *settings);

/* Returns the system used, and names it in row->system. If it cannot predict, it notes the cause
 * and returns NULL. */
const model_system *row_predictor_predict(row_predictor *self, measurement *row,
                                          model_prediction *prediction);

/* Prints each row of --batch with its prediction. Returns the exit status. */
int predict_batch(const request *flags);

#endif
