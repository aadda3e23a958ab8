/* Writes CSV cells, quoted where needed and safe to open in a spreadsheet. */
#ifndef MEASURE_CSV_WRITER_H
#define MEASURE_CSV_WRITER_H

#include <stdbool.h>
#include <stdio.h>

/* Whether a spreadsheet would run `text` as a formula. */
bool csv_is_formula(const char *text);

/* Writes the cell of a row's `column`, counted from 0; the caller ends the row with '\n'.
 * A formula gets a leading apostrophe, which csv_reader takes off again. */
void csv_write_cell(FILE *out, size_t column, const char *text);

#endif
