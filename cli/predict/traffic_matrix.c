/* Reads the CSV file of --traffic: how much each rank sends to each other in an all-to-all. */
#include "members.h"

#include "measure/csv/csv_file.h"
#include "measure/csv/csv_numbers.h"
#include "measure/support/allocate.h"
#include "measure/support/errors.h"

#include <stdlib.h>

enum {
    MAX_MATRIX_RANKS = 8192
};

typedef struct matrix {
    double *weights;
    size_t columns;
    size_t rows;
    number_style style;
} matrix;

static bool parse_weight(matrix *self, char *cell, bool is_diagonal, double *weight,
                         model_error *error)
{
    *weight = 0;
    if (!cell[0])
        return is_diagonal || error_set(error, "it is empty; write 0 for no traffic");
    return number_make_plain(&self->style, cell, false, error) &&
           model_parse_quantity(MODEL_QUANTITY_NUMBER, cell, weight, error) == MODEL_OK;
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

static bool add_row(matrix *self, csv_row *row, model_error *error)
{
    while (row->count > self->columns && !row->cells[row->count - 1][0])
        row->count--;
    if (self->rows == 0 && is_rank_heading(row))
        return error_set(error, "this row looks like headings; remove them, or start it with 0");
    if (self->rows == 0)
        self->columns = row->count;
    if (self->columns > MAX_MATRIX_RANKS)
        return error_set(error, "more than %d columns; --skew has no such limit", MAX_MATRIX_RANKS);
    if (row->count != self->columns)
        return error_set(error, "%zu cells, but the first row has %zu", row->count, self->columns);
    if (self->rows == self->columns)
        return error_set(error,
                         "more rows than the %zu columns; the matrix must be square, with "
                         "no headings",
                         self->columns);
    self->weights = grow(self->weights, self->rows, self->columns * sizeof *self->weights);
    double *weights = self->weights + self->rows++ * self->columns;
    for (size_t i = 0; i < row->count; i++)
        if (!parse_weight(self, row->cells[i], i + 1 == self->rows, &weights[i], error))
            return error_prefix(error, "the matrix holds only numbers; column %zu: ", i + 1);
    return true;
}

static bool read_rows(matrix *self, csv_reader *reader, const char *name, model_error *error)
{
    for (;;) {
        csv_row row;
        if (!csv_reader_next(reader, &row, error))
            return false;
        if (row.count == 0)
            break;
        self->style.separator = csv_reader_keep_separator(reader);
        if (!add_row(self, &row, error))
            return error_prefix(error, "%s:%ld: ", name, row.line);
    }
    if (self->rows == 0)
        return error_set(error, "%s: the file is empty", name);
    return self->rows == self->columns ||
           error_set(error, "%s: %zu rows and %zu columns; the matrix must be square", name,
                     self->rows, self->columns);
}

bool traffic_matrix_read(const char *path, double **weights, int *ranks, model_error *error)
{
    FILE *file = input_open(path, error);
    if (!file)
        return false;
    matrix self = {0};
    csv_reader *reader = csv_reader_open(file, input_name(path));
    bool ok = read_rows(&self, reader, input_name(path), error);
    csv_reader_close(reader);
    input_close(file);
    *weights = self.weights;
    *ranks = (int)self.rows;
    return ok;
}
