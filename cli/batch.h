/* predict --batch: a prediction for each row of a CSV file. */
#ifndef FLITWISE_CLI_BATCH_H
#define FLITWISE_CLI_BATCH_H

#include "common/options.h"
#include "common/table.h"

/* `system` may be NULL. Returns the exit status. */
int batch_predict(const char *path, const char *system, const option_values *settings,
                  output_format format);

#endif
