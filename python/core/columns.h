/* Arrays of a request's fields, of one length: int64, float64 or NumPy's str. */
#ifndef FLITWISE_PYTHON_COLUMNS_H
#define FLITWISE_PYTHON_COLUMNS_H

#include "request.h"

typedef struct column {
    const field *spec;
    Py_buffer cells;
    char type; /* the buffer's format: 'd' for float64, 'w' for str, and otherwise int64 */
} column;

/* Starts as all zeros. */
typedef struct column_set {
    column sizes; /* no `spec` if all rows have one size */
    column keys[REQUEST_MAX_FIELDS];
    size_t key_count; /* the other columns, which say what group a row asks about */
} column_set;

/* Borrows the buffers of a dict of arrays. Release them whether or not this succeeds. */
bool columns_borrow(column_set *self, PyObject *arrays, size_t row_count);
void columns_release(column_set *self);

bool column_read(const column *self, size_t row, request *asked);

static inline const char *column_cell(const column *self, size_t row)
{
    return (const char *)self->cells.buf + row * (size_t)self->cells.itemsize;
}

/* Cells are whole words of 4 bytes. Summing them by two weights keeps the multiplies apart. */
static inline uint64_t columns_hash(const column_set *self, size_t row)
{
    uint64_t hash = 0;
    for (const column *key = self->keys; key < self->keys + self->key_count; key++) {
        const uint32_t *words = (const uint32_t *)column_cell(key, row);
        uint64_t sum = 0;
        uint64_t weighted = 0;
        for (Py_ssize_t i = 0; i < key->cells.itemsize / 4; i++)
            weighted += sum += words[i];
        hash = (hash + sum + (weighted << 24)) * UINT64_C(0x9e3779b97f4a7c15);
        hash ^= hash >> 32;
    }
    return hash;
}

static inline bool columns_match(const column_set *self, size_t row, size_t other_row)
{
    for (const column *key = self->keys; key < self->keys + self->key_count; key++) {
        const char *cell = column_cell(key, row);
        const char *other = column_cell(key, other_row);
        if (key->cells.itemsize == 8 ? memcmp(cell, other, 8) != 0
                                     : memcmp(cell, other, (size_t)key->cells.itemsize) != 0)
            return false;
    }
    return true;
}

#endif
