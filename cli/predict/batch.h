/* predict --batch: a prediction for each row of a CSV file. */
#ifndef FLITWISE_CLI_BATCH_H
#define FLITWISE_CLI_BATCH_H

#include "common/table.h"
#include "predict_flags.h"

/* Returns the exit status. */
int batch_predict(const predict_flags *flags, output_format format);

#endif
