/* A batch's own columns, followed by predicted_us, low_us and high_us. CSV and JSON are written
 * row by row. */
#ifndef FLITWISE_CLI_BATCH_OUTPUT_H
#define FLITWISE_CLI_BATCH_OUTPUT_H

#include "common/table.h"
#include "measure/csv/csv_reader.h"
#include "measure/timings/measurement.h"

typedef struct batch_output batch_output;

/* `header` must outlive the output. */
batch_output *batch_output_start(output_format format, const csv_row *header);

/* A NULL prediction leaves its cells empty. */
bool batch_output_add(batch_output *self, const csv_row *cells, const measurement *row,
                      const model_prediction *prediction, model_error *error);

/* JSON that is not complete is left open, so that no program takes it for the whole answer. */
void batch_output_finish(batch_output *self, bool is_complete);

#endif
