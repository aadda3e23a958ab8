#include "columns.h"

static bool borrow(column *self, const input_field *spec, PyObject *array, size_t row_count)
{
    Py_ssize_t length = 0;
    if (!PyArg_Parse(array, "(Cny#)", &self->type, &self->cell_bytes, &self->cells, &length))
        return false;
    self->spec = spec;
    bool is_known = self->type == 'U' || (strchr("fi", self->type) && self->cell_bytes == 8);
    return (is_known && (size_t)length == row_count * (size_t)self->cell_bytes) ||
           raise_argument("%s is not an array of the right type and length", spec->name);
}

bool columns_borrow(column_set *self, PyObject *arrays, size_t row_count)
{
    PyObject *name = NULL;
    PyObject *array = NULL;
    for (Py_ssize_t position = 0; PyDict_Next(arrays, &position, &name, &array);) {
        const input_field *spec = argument_named(request_fields, name);
        if (!spec)
            return false;
        bool is_size = spec->kind == INPUT_BYTES && !self->sizes.spec;
        if (!borrow(is_size ? &self->sizes : &self->keys[self->key_count++], spec, array,
                    row_count))
            return false;
    }
    return true;
}

static PyObject *cell_value(const column *self, size_t row)
{
    const void *cell = column_cell(self, row);
    if (self->type == 'f')
        return PyFloat_FromDouble(*(const double *)cell);
    if (self->type != 'U')
        return PyLong_FromLongLong(*(const int64_t *)cell);
    Py_ssize_t length = self->cell_bytes / 4;
    while (length > 0 && ((const wchar_t *)cell)[length - 1] == 0)
        length--;
    return PyUnicode_FromWideChar(cell, length);
}

bool column_read(const column *self, size_t row, request *asked)
{
    PyObject *value = cell_value(self, row);
    bool is_read = value && request_set(asked, self->spec, value);
    Py_XDECREF(value);
    return is_read;
}

/* A Fletcher checksum of the cell's 4-byte words, which needs no multiply for each word. */
static inline uint32_t hash_cell(uint32_t hash, const uint32_t *words, size_t word_count)
{
    uint32_t sum = 0;
    uint32_t weighted = 0;
    for (size_t i = 0; i < word_count; i++)
        weighted += sum += words[i];
    hash = (hash + sum + (weighted << 12)) * 0x9e3779b1U;
    return hash ^ hash >> 16;
}

void columns_hash(const column_set *self, size_t first_row, size_t count, uint32_t *hashes)
{
    memset(hashes, 0, count * sizeof *hashes);
    for (const column *key = self->keys; key < self->keys + self->key_count; key++) {
        const uint32_t *words = (const uint32_t *)column_cell(key, first_row);
        size_t word_count = (size_t)key->cell_bytes / 4;
        for (size_t i = 0; i < count; i++)
            hashes[i] = word_count == 2 ? hash_cell(hashes[i], words + 2 * i, 2)
                                        : hash_cell(hashes[i], words + word_count * i, word_count);
    }
}
