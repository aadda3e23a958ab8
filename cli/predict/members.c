#include "members.h"

#include "measure/csv/csv_file.h"
#include "measure/csv/csv_numbers.h"
#include "measure/support/allocate.h"
#include "measure/support/words.h"
#include "request/request.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_MESH_ITEM_BYTES = 63,
    MAX_MATRIX_RANKS = 8192
};

typedef struct matrix {
    double *weights;
    size_t columns;
    size_t rows;
    number_style style;
} matrix;

/* The next item of a list with commas that is not blank, without the blanks before it. */
static const char *next_mesh_item(const char **list)
{
    if (*list)
        *list += strspn(*list, ", ");
    return *list && **list ? next_item(list, ",") : NULL;
}

void mesh_parse(const char *mesh, const char *dimensions, model_query *query)
{
    const char *names[MODEL_MAX_MESH];
    int lengths[MODEL_MAX_MESH];
    size_t count = 0;
    model_error error;
    for (const char *item; (item = next_mesh_item(&mesh)); count++) {
        if (count == MODEL_MAX_MESH)
            die("--mesh: a mesh has at most %d dimensions", MODEL_MAX_MESH);
        if (strlen(item) >= MAX_MESH_ITEM_BYTES)
            die("--mesh: '%.*s...' is too long", MAX_MESH_ITEM_BYTES, item);
        const char *length = item;
        names[count] = next_item(&length, "=");
        if (!length || !names[count][0])
            die("--mesh: '%s' is not NAME=LENGTH; write a mesh such as dp=4,tp=8", item);
        for (size_t i = 0; i < count; i++)
            if (same_word(names[count], names[i]))
                die("--mesh: '%s' is named twice", names[count]);
        if (!parse_integer(length, 1, MODEL_MAX_RANKS, &lengths[count], &error))
            die("--mesh: %s", error.message);
    }
    unsigned spanned = 0;
    int index = 0;
    for (const char *item; (item = next_mesh_item(&dimensions)); spanned |= 1U << index)
        if (!parse_choice("dimension", item, names, count, &index, &error))
            die("--dimension: %s", error.message);
    int siblings = query->siblings;
    if (model_query_span_mesh(query, lengths, count, spanned, &error) != MODEL_OK)
        die("--mesh: %s", error.message);
    if (siblings)
        query->siblings = siblings;
}

/* Reads the number that comes next, after `sign` unless that is 0. Returns `absent` if the sign is
 * not there, and -1 if no number is. */
static long read_number(const char **text, char sign, long absent)
{
    if (sign && **text != sign)
        return absent;
    *text += sign != 0;
    *text += strspn(*text, " ");
    if (!isdigit((unsigned char)**text))
        return -1;
    char *end = NULL;
    long number = strtol(*text, &end, 10);
    *text = end + strspn(end, " ");
    return number < INT_MAX ? number : -1;
}

int rank_list_parse(const char *text, int **accelerators)
{
    static const char separators[] = ", \t\r\n[]";
    int count = 0;
    for (text += strspn(text, separators); *text; text += strspn(text, separators)) {
        const char *start = text;
        long first = read_number(&text, 0, -1);
        long last = read_number(&text, '-', first);
        long step = read_number(&text, ':', 1);
        if (first < 0 || last < first || step < 1)
            die("--rank-list: cannot read '%.20s'; write a list such as 0-3,8,16-64:8", start);
        if ((last - first) / step >= MODEL_MAX_RANKS - count)
            die("--rank-list: more than %d ranks", MODEL_MAX_RANKS);
        for (long rank = first; rank <= last; rank += step) {
            *accelerators = grow(*accelerators, (size_t)count, sizeof **accelerators);
            (*accelerators)[count++] = (int)rank;
        }
    }
    if (count == 0)
        die("--rank-list: the list is empty");
    return count;
}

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
        return error_set(error, "%s, but the first row has %zu",
                         count_text((double)row->count, "cell").text, self->columns);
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

int traffic_matrix_read(const char *path, double **weights)
{
    model_error error;
    FILE *file = input_open(path, &error);
    die_unless(file != NULL, &error);
    const char *name = input_name(path);
    csv_reader *reader = csv_reader_open(file, name);
    matrix self = {0};
    csv_row row;
    bool ok = csv_reader_next(reader, &row, &error);
    while (ok && row.count > 0) {
        self.style.separator = csv_reader_keep_separator(reader);
        ok = add_row(&self, &row, &error) ? csv_reader_next(reader, &row, &error)
                                          : error_prefix(&error, "%s:%ld: ", name, row.line);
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
