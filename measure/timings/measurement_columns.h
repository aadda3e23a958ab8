/* Parses and writes measurement CSV's columns: first a query's fields, then those below. */
#ifndef MEASURE_MEASUREMENT_COLUMNS_H
#define MEASURE_MEASUREMENT_COLUMNS_H

#include "measure/csv/csv_numbers.h"
#include "measure/timings/field_text.h"
#include "measure/timings/measurement.h"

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

const char *column_name(int column);

/* The column with that heading; COLUMN_UNKNOWN if there is none. */
int column_find(const char *heading);

bool column_is_number(int column);

/* Whether a cell leaves its column at the default. */
bool column_cell_is_empty(int column, const char *cell);

/* Parses a non-empty cell into `row`, which may point into it. A number is rewritten in place. */
bool column_parse(int column, char *cell, number_style *style, measurement *row,
                  model_error *error);

/* The text of the row's cell in that column. It may be stored in `buffer`. */
const char *column_format(int column, const measurement *row, char buffer[FIELD_TEXT_BYTES]);

/* Every column is always written, so that rows can be streamed and files joined. */
void measurements_write_header(FILE *out);
void measurement_write(FILE *out, const measurement *row);

#endif
