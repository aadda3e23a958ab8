/* Reads measurement CSV, row by row or through a visitor. */
#ifndef MEASURE_MEASUREMENT_READER_H
#define MEASURE_MEASUREMENT_READER_H

#include "measure/timings/measurement.h"
#include "measure/timings/record_reader.h"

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
