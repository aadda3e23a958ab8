/* Predicts the rows of CSV files, and keeps count of those that it cannot. */
#ifndef FLITWISE_CLI_ROW_PREDICTOR_H
#define FLITWISE_CLI_ROW_PREDICTOR_H

#include "common/row_causes.h"
#include "common/systems.h"
#include "measure/timings/measurement.h"
#include "report/curve_set.h"

typedef struct row_predictor {
    const char *system; /* overrides each row's; may be NULL */
    open_cache systems;
    row_causes unpredicted;
    curve_set *curves; /* if not NULL, each predicted row is added for --report */
    bool compares;     /* rows whose timings cannot be scored count as not predicted */
} row_predictor;

/* Fails if `system` cannot be opened. Finish the predictor either way. */
bool row_predictor_start(row_predictor *self, const char *system, const option_values *settings,
                         model_error *error);
void row_predictor_finish(row_predictor *self);

/* Returns the system used, and names it in row->system. If it cannot predict, it notes the cause
 * and returns NULL. */
const model_system *row_predictor_predict(row_predictor *self, measurement *row,
                                          model_prediction *prediction);

#endif
