#include "traffic_matrix.h"

#include "common/messages.h"
#include "common/table.h"
#include "measure/csv/csv_file.h"
#include "measure/csv/csv_numbers.h"
#include "measure/support/allocate.h"

#include <stdlib.h>

#define MAX_MATRIX_RANKS 8192

/* The file, as far as it has been read. */
typedef struct matrix {
    double *weights;
    size_t columns;
    size_t rows;
    number_style style;
} matrix;

static double parse_weight(matrix *self, char *cell, size_t column, const char *place)
{
    double weight = 0;
    model_error error;
    if (!cell[0] && column != self->rows)
        die("%s: column %zu is empty; write 0 for no traffic", place, column + 1);
    if (cell[0] && (!number_make_plain(&self->style, cell, false, &error) ||
                    model_parse_quantity(MODEL_QUANTITY_NUMBER, cell, &weight, &error) != MODEL_OK))
        die("%s: the matrix holds only numbers; column %zu: %s", place, column + 1, error.message);
    return weight;
}

/* Detects pandas' heading row ",0,1,2". With its index column, the file would still look square. */
static bool is_rank_heading(const csv_row *row)
{
    if (row->count < 3 || row->cells[0][0])
        return false;
    double first = strtod(row->cells[1], NULL);
    for (size_t i = 2; i < row->count; i++)
        if (strtod(row->cells[i], NULL) != first + (double)(i - 1))
            return false;
    return true;
}

static void add_row(matrix *self, csv_row *row)
{
    char place[MAX_NOTICE_BYTES];
    snprintf(place, sizeof place, "%s:%ld", row->file, row->line);
    while (row->count > self->columns && !row->cells[row->count - 1][0])
        row->count--;
    if (self->rows == 0 && is_rank_heading(row))
        die("%s: this row looks like headings; remove them, or start it with 0", place);
    if (self->rows == 0)
        self->columns = row->count;
    if (self->columns > MAX_MATRIX_RANKS)
        die("%s: more than %d columns; --skew has no such limit", place, MAX_MATRIX_RANKS);
    if (row->count != self->columns)
        die("%s: %s, but the first row has %zu", place, count_text((double)row->count, "cell").text,
            self->columns);
    if (self->rows == self->columns)
        die("%s: more rows than columns; the matrix must be square, with no headings", place);
    self->weights = grow(self->weights, self->rows, self->columns * sizeof *self->weights);
    for (size_t i = 0; i < row->count; i++)
        self->weights[self->rows * self->columns + i] = parse_weight(self, row->cells[i], i, place);
    self->rows++;
}

int traffic_matrix_read(const char *path, double **weights)
{
    model_error error;
    FILE *file = input_open(path, &error);
    die_unless(file != NULL, &error);
    const char *name = input_name(path);
    csv_reader *reader = csv_reader_open(file, name);
    matrix self = {0};
    csv_row row;
    bool ok = true;
    while ((ok = csv_reader_next(reader, &row, &error)) && row.count > 0) {
        self.style.separator = csv_reader_keep_separator(reader);
        add_row(&self, &row);
    }
    csv_reader_close(reader);
    input_close(file);
    *weights = self.weights;
    die_unless(ok, &error);
    if (self.rows == 0)
        die("%s: the file is empty", name);
    if (self.rows != self.columns)
        die("%s: %zu rows and %zu columns; the matrix must be square", name, self.rows,
            self.columns);
    return (int)self.rows;
}
