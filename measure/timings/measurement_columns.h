/* The columns of measurement CSV: first a query's fields, then those below. */
#ifndef MEASURE_MEASUREMENT_COLUMNS_H
#define MEASURE_MEASUREMENT_COLUMNS_H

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
    COLUMN_COUNT,
    COLUMN_UNKNOWN = -1
};

extern const record_format measurement_format;

const input_field *column_field(int column);
const char *column_name(int column);

/* The column with that heading; COLUMN_UNKNOWN if there is none. */
int column_find(const char *heading);

/* The text of the row's cell in that column. It may be stored in `buffer`. */
const char *column_format(int column, const measurement *row, char buffer[FIELD_TEXT_BYTES]);

/* Every column is always written, so that rows can be streamed and files joined. */
void measurements_write_header(FILE *out);
void measurement_write(FILE *out, const measurement *row);

#endif
