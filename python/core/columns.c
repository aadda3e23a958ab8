#include "columns.h"

static bool borrow(column *self, const field *spec, PyObject *array, size_t row_count)
{
    if (PyObject_GetBuffer(array, &self->cells, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) < 0)
        return false;
    self->spec = spec;
    self->type = self->cells.format[strlen(self->cells.format) - 1];
    size_t cell_bytes = self->type == 'w' ? (size_t)self->cells.itemsize : 8;
    return (strchr("dwlq", self->type) && (size_t)self->cells.len == row_count * cell_bytes) ||
           raise_argument("%s is not an array of the right type and length", spec->name);
}

bool columns_borrow(column_set *self, PyObject *arrays, size_t row_count)
{
    PyObject *name = NULL;
    PyObject *array = NULL;
    for (Py_ssize_t position = 0; PyDict_Next(arrays, &position, &name, &array);) {
        const field *spec = field_named(request_fields, name);
        if (!spec)
            return false;
        bool is_size = spec->kind == FIELD_BYTES && !self->sizes.spec;
        if (!borrow(is_size ? &self->sizes : &self->keys[self->key_count++], spec, array,
                    row_count))
            return false;
    }
    return true;
}

void columns_release(column_set *self)
{
    PyBuffer_Release(&self->sizes.cells);
    for (size_t i = 0; i < self->key_count; i++)
        PyBuffer_Release(&self->keys[i].cells);
}

static PyObject *cell_value(const column *self, size_t row)
{
    const void *cell = column_cell(self, row);
    if (self->type == 'd')
        return PyFloat_FromDouble(*(const double *)cell);
    if (self->type != 'w')
        return PyLong_FromLongLong(*(const int64_t *)cell);
    Py_ssize_t length = self->cells.itemsize / 4;
    while (length > 0 && ((const Py_UCS4 *)cell)[length - 1] == 0)
        length--;
    return PyUnicode_FromKindAndData(PyUnicode_4BYTE_KIND, cell, length);
}

bool column_read(const column *self, size_t row, request *asked)
{
    PyObject *value = cell_value(self, row);
    bool is_read = value && request_set(asked, self->spec, value);
    Py_XDECREF(value);
    return is_read;
}
