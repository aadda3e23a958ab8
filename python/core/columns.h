/* Arrays of a request's fields, of one length: int64, float64 or NumPy's str. */
#ifndef FLITWISE_PYTHON_COLUMNS_H
#define FLITWISE_PYTHON_COLUMNS_H

#include "request.h"

typedef struct column {
    const input_field *spec;
    const char *cells;
    Py_ssize_t cell_bytes;
    int type; /* NumPy's kind: 'f' for float64, 'U' for str, and 'i' for int64 */
} column;

/* Starts as all zeros. */
typedef struct column_set {
    column sizes; /* the column of bytes or shard_bytes; `spec` is NULL if there is none */
    column keys[REQUEST_MAX_FIELDS]; /* the other columns, which identify a row's group */
    size_t key_count;
} column_set;

/* Borrows a dict of arrays, each given as (kind, bytes of a cell, bytes of all the cells). */
bool columns_borrow(column_set *self, PyObject *arrays, size_t row_count);

bool column_read(const column *self, size_t row, request *asked);

static inline const char *column_cell(const column *self, size_t row)
{
    return self->cells + row * (size_t)self->cell_bytes;
}

/* Hashes the keys of `count` rows. */
void columns_hash(const column_set *self, size_t first_row, size_t count, uint32_t *hashes);

static inline bool cells_match(const column *self, size_t row, size_t other_row)
{
    if (self->type == 'U')
        return memcmp(column_cell(self, row), column_cell(self, other_row),
                      (size_t)self->cell_bytes) == 0;
    const int64_t *cells = (const int64_t *)self->cells;
    return cells[row] == cells[other_row];
}

/* predict_columns(system or group, scalars, arrays, field, tier, out) fills `out`, a bytearray of
 * float64, with one field of each row's prediction. A word or a tier is given as its number. */
PyObject *predict_columns(PyObject *module, PyObject *arguments);

#endif
