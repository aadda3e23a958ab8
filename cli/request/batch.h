/* The output of --batch: a CSV file's own columns, followed by those of the answers, and then what
 * is to be said about its rows. CSV and JSON are written row by row. */
#ifndef FLITWISE_CLI_BATCH_H
#define FLITWISE_CLI_BATCH_H

#include "common/table.h"
#include "measure/support/names.h"
#include "measure/timings/record_reader.h"

/* Counts rows by cause, so that each cause is said once. Starts as all zeros. */
typedef struct row_causes {
    size_t rows;
    json_t *list;   /* each has a system, a cause, its rows, and the file and line of the first */
    name_list keys; /* one for each in the list */
} row_causes;

void row_causes_add(row_causes *self, const char *file, long line, const char *system,
                    const char *text);

/* Prints each cause on standard error: as the reason that its rows were not predicted, or else as a
 * warning about rows that were. */
void row_causes_print(const row_causes *self, bool are_failures);

typedef struct batch_output batch_output;

/* The reader must outlive the output. The `added` columns need no headings. Their values are
 * numbers, but for those of STYLE_TEXT, which are true or false. */
batch_output *batch_output_start(output_format format, const record_reader *reader,
                                 const table_column *added, size_t added_count);

/* Texts are written as `record` has them, since a flag such as --system may have replaced the
 * cell. `answers` has a value for each added column; NULL leaves them empty. */
void batch_output_add(batch_output *self, const csv_row *cells, const void *record,
                      const double *answers);

/* If the program ends before this, the JSON is left unclosed, so that no reader takes it for the
 * whole answer. */
void batch_output_finish(batch_output *self);

#endif
