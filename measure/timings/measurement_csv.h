/* Reads and writes measurement CSV. Its columns are first a query's fields, then those below. */
#ifndef MEASURE_MEASUREMENT_CSV_H
#define MEASURE_MEASUREMENT_CSV_H

#include "measure/timings/measurement.h"
#include "measure/timings/record_reader.h"

enum {
    COLUMN_RUN = QUERY_FIELD_COUNT,
    COLUMN_SYSTEM,
    COLUMN_TIME,
    COLUMN_LAYER,
    COLUMN_MODE,
    COLUMN_MEMORY,
    COLUMN_SPREAD,
    COLUMN_COUNT
};

const input_field *column_field(int column);
const char *column_name(int column);

/* The text of the row's cell in that column. It may be stored in `buffer`. */
const char *column_format(int column, const measurement *row, char buffer[FIELD_TEXT_BYTES]);

/* Every column is always written, so that rows can be streamed and files joined. */
void measurements_write_header(FILE *out);
void measurement_write(FILE *out, const measurement *row);

/* Reads up to the header. Without `needs_time`, the file holds queries: time_us may be absent or
 * empty. NULL on failure. */
record_reader *measurement_reader_open(FILE *file, const char *name, bool needs_time,
                                       model_error *error);

/* Reads a row, whose `cells` may be fewer than the header's. At the end, cells->count is 0. */
bool measurement_reader_next(record_reader *reader, measurement *row, csv_row *cells,
                             model_error *error);

/* Visits each row in turn, in constant memory. A file with no rows is an error. */
bool measurements_read(FILE *file, const char *name, measurement_visitor *visit, void *context,
                       model_error *error);

/* The same for a path, or standard input for "-". */
bool measurements_read_path(const char *path, measurement_visitor *visit, void *context,
                            model_error *error);

#endif
