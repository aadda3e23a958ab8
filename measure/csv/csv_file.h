/* Reads CSV as people and spreadsheets save it, in constant memory, and writes it. */
#ifndef MEASURE_CSV_FILE_H
#define MEASURE_CSV_FILE_H

#include "measure/support/inputs.h"

/* Cells are trimmed. They last until the next row, and may be shortened in place. */
typedef struct csv_row {
    char **cells;
    size_t count;
    const char *file;
    long line; /* where the row starts */
} csv_row;

typedef struct csv_reader csv_reader;

/* The separator is a comma, a semicolon or a tab. `name` is for messages. */
csv_reader *csv_reader_open(FILE *file, const char *name);
void csv_reader_close(csv_reader *reader);

/* Reads the next row that is not blank, a comment or a fence. At the end, row->count is 0. */
bool csv_reader_next(csv_reader *reader, csv_row *row, model_error *error);

/* Fixes the last row's separator for the rest of the file, and returns it. Before this call each
 * row is split at its own commonest separator, so a title above the header cannot set it. */
char csv_reader_keep_separator(csv_reader *reader);

/* Writes the cell of a row's `column`, counted from 0; the caller ends the row with '\n'. Text that
 * a spreadsheet would run as a formula gets a leading apostrophe, which the reader takes off. */
void csv_write_cell(FILE *out, size_t column, const char *text);

#endif
