/* A batch's own columns, followed by those of the answers. CSV and JSON are written row by row. */
#ifndef FLITWISE_CLI_BATCH_OUTPUT_H
#define FLITWISE_CLI_BATCH_OUTPUT_H

#include "common/table.h"
#include "measure/timings/record_reader.h"

typedef struct batch_output batch_output;

/* The reader and the `added` columns must outlive the output. Their values are numbers, but for
 * those of STYLE_TEXT, which are true or false. */
batch_output *batch_output_start(output_format format, const record_reader *reader,
                                 const table_column *added, size_t added_count);

/* Texts are written as `record` has them, since a flag such as --system may have replaced the
 * cell. `answers` has a value for each added column; NULL leaves them empty. */
bool batch_output_add(batch_output *self, const csv_row *cells, const void *record,
                      const double *answers, model_error *error);

/* JSON that is not complete is left open, so that no program takes it for the whole answer. */
void batch_output_finish(batch_output *self, bool is_complete);

#endif
