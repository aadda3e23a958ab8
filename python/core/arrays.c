/* Predictions for arrays. Callers ask about few groups at many sizes, so each distinct group is
 * read once into a hash table, and is prepared when it has come up often enough to repay that. */
#include "objects.h"
#include "request.h"

enum {
    SLOT_BITS = 13,
    SLOTS = 1 << SLOT_BITS,
    MAX_KNOWN_GROUPS = SLOTS / 4,
    ROWS_TO_REPAY_PREPARING = 32,
    ROWS_BETWEEN_SIGNAL_CHECKS = 4096
};

/* An array of one of a request's fields. */
typedef struct column {
    const input_field *spec;
    const uint64_t *cells;
    size_t cell_words; /* of 8 bytes, so that cells are quick to hash and to compare */
    int type;          /* NumPy's kind: 'f' for float64, 'U' for str, and 'i' for int64 */
} column;

typedef struct known_group {
    size_t first_row; /* later rows are compared with this one */
    size_t uses;
    model_group *prepared; /* NULL until the group has been used often enough */
    request asked;
} known_group;

typedef struct array_call {
    const predictor *asked_of;
    request scalars; /* the arguments that are the same for every row */
    column sizes;    /* the column of bytes or shard_bytes; `spec` is NULL if there is none */
    column keys[REQUEST_MAX_FIELDS]; /* the other columns, which identify a row's group */
    size_t key_count;
    const field *wanted; /* the field of each prediction that is returned */
    int tier;            /* which tier, if that field has a value for each */

    uint16_t slots[SLOTS]; /* the hash table: an index into `known` plus 1, or 0 if empty */
    known_group *known;
    size_t known_count;
} array_call;

/* Borrows a dict of arrays, each given as (kind, the bytes of its cells). */
static bool borrow_columns(array_call *call, PyObject *arrays, Py_ssize_t row_count)
{
    PyObject *name = NULL;
    PyObject *array = NULL;
    for (Py_ssize_t position = 0, length = 0; PyDict_Next(arrays, &position, &name, &array);) {
        column next = {.spec = request_field(name)};
        if (!next.spec || !PyArg_Parse(array, "(Cy#)", &next.type, &next.cells, &length))
            return false;
        next.cell_words = (size_t)(length / Py_MAX(row_count, 1)) / sizeof *next.cells;
        if (row_count && !next.cell_words)
            return refuse("%s is not an array of the right type and length", next.spec->name);
        if (next.spec->kind == INPUT_BYTES && !call->sizes.spec)
            call->sizes = next;
        else
            call->keys[call->key_count++] = next;
    }
    return true;
}

static const uint64_t *column_cell(const column *self, size_t row)
{
    return self->cells + row * self->cell_words;
}

static PyObject *cell_value(const column *self, size_t row)
{
    const void *cell = column_cell(self, row);
    if (self->type == 'f')
        return PyFloat_FromDouble(*(const double *)cell);
    if (self->type != 'U')
        return PyLong_FromLongLong(*(const int64_t *)cell);
    Py_ssize_t length = (Py_ssize_t)(self->cell_words * sizeof *self->cells / sizeof(wchar_t));
    while (length > 0 && ((const wchar_t *)cell)[length - 1] == 0)
        length--;
    return PyUnicode_FromWideChar(cell, length);
}

static bool column_read(const column *self, size_t row, request *asked)
{
    PyObject *value = cell_value(self, row);
    bool is_read = value && request_set(asked, self->spec, value);
    Py_XDECREF(value);
    return is_read;
}

/* Fibonacci hashing, of a running sum that needs no multiply for each word. */
static size_t first_slot(const array_call *call, size_t row)
{
    uint64_t sum = 0;
    for (const column *key = call->keys; key < call->keys + call->key_count; key++)
        for (size_t i = 0; i < key->cell_words; i++)
            sum = (sum << 7 | sum >> 57) + column_cell(key, row)[i];
    return (size_t)((sum ^ sum >> 32) * 0x9e3779b97f4a7c15 >> (64 - SLOT_BITS));
}

static bool read_group(const array_call *call, size_t row, known_group *group)
{
    *group = (known_group){row, 0, call->asked_of->group, call->scalars};
    for (size_t i = 0; i < call->key_count; i++)
        if (!column_read(&call->keys[i], row, &group->asked))
            return false;
    return group->prepared || request_resolve_group(&group->asked);
}

static bool has_keys_of(const array_call *call, const known_group *group, size_t row)
{
    for (const column *key = call->keys; key < call->keys + call->key_count; key++)
        for (size_t i = 0; i < key->cell_words; i++)
            if (column_cell(key, row)[i] != column_cell(key, group->first_row)[i])
                return false;
    return true;
}

/* Once the table is full, its last entry serves each new group in turn. */
static known_group *group_of(array_call *call, size_t row)
{
    size_t slot = first_slot(call, row);
    for (; call->slots[slot]; slot = (slot + 1) % SLOTS) {
        known_group *group = &call->known[call->slots[slot] - 1];
        if (has_keys_of(call, group, row))
            return group;
    }
    known_group *group = &call->known[call->known_count];
    if (!read_group(call, row, group))
        return NULL;
    if (call->known_count < MAX_KNOWN_GROUPS)
        call->slots[slot] = (uint16_t)++call->known_count;
    return group;
}

/* The row's buffer size, read without Python. Returns 0 unless it is a number in range. */
static inline int64_t quick_size(const array_call *call, const known_group *group, size_t row)
{
    const column *sizes = &call->sizes;
    int64_t bytes = group->asked.query.bytes;
    if (!sizes->spec)
        return bytes;
    if (sizes->type == 'U')
        return 0;
    if (sizes->type == 'f') {
        double number = *(const double *)column_cell(sizes, row);
        bool is_whole = number >= 1 && number <= 0x1p50 && number == (double)(int64_t)number;
        bytes = is_whole ? (int64_t)number : 0;
    } else {
        bytes = *(const int64_t *)column_cell(sizes, row);
    }
    if (sizes->spec == &request_fields[REQUEST_SHARD_BYTES])
        return model_whole_bytes(group->asked.query.op, group->asked.query.ranks, bytes);
    return bytes >= 1 && bytes <= MODEL_MAX_BYTES ? bytes : 0;
}

/* Reads the row's size as a single call would. Raises and returns 0 if it is wrong. */
static int64_t checked_size(const array_call *call, const known_group *group, size_t row)
{
    request asked = group->asked;
    if (call->sizes.spec && !column_read(&call->sizes, row, &asked))
        return 0;
    return request_checked_size(&asked, call->asked_of->system);
}

static double wanted_value(const array_call *call, const model_prediction *prediction)
{
    const void *source = (const char *)prediction + call->wanted->offset;
    if (call->wanted->kind == FIELD_WORD || call->wanted->kind == FIELD_TIER)
        return *(const int *)source;
    return ((const double *)source)[call->wanted->kind == FIELD_EACH_OF_TIERS ? call->tier : 0];
}

static bool predict_field(const array_call *call, known_group *group, int64_t bytes, double *value)
{
    model_query *query = &group->asked.query;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    query->bytes = bytes;
    if (group->prepared)
        model_group_predict(group->prepared, bytes, &prediction);
    else if (model_predict(call->asked_of->system, query, &prediction) != MODEL_OK)
        return raise_refusal(call->asked_of, query);
    if (!group->prepared && group->uses == ROWS_TO_REPAY_PREPARING)
        model_group_prepare(call->asked_of->system, query, NULL, &group->prepared, NULL);
    *value = wanted_value(call, &prediction);
    return true;
}

static bool predict_row(array_call *call, size_t row, double *value)
{
    known_group *group = group_of(call, row);
    if (!group)
        return false;
    int64_t bytes = group->uses++ ? quick_size(call, group, row) : 0;
    if (bytes && group->prepared && call->wanted->offset == offsetof(model_prediction, time_s)) {
        *value = model_group_time_s(group->prepared, bytes);
        return true;
    }
    if (!bytes)
        bytes = checked_size(call, group, row);
    return bytes && predict_field(call, group, bytes, value);
}

static bool name_row_in_exception(size_t row)
{
    PyObject *class = NULL;
    PyObject *cause = NULL;
    PyObject *traceback = NULL;
    PyErr_Fetch(&class, &cause, &traceback);
    PyErr_Format(class, "element %zu: %S", row, cause);
    Py_XDECREF(class);
    Py_XDECREF(cause);
    Py_XDECREF(traceback);
    return false;
}

static bool fill_values(array_call *call, size_t row_count, double *values)
{
    for (size_t row = 0; row < row_count; row++) {
        if (row % ROWS_BETWEEN_SIGNAL_CHECKS == 0 && PyErr_CheckSignals() < 0)
            return false;
        if (!predict_row(call, row, &values[row]))
            return name_row_in_exception(row);
    }
    return true;
}

static PyObject *predict_rows(array_call *call, size_t row_count)
{
    call->known = PyMem_New(known_group, Py_MIN(row_count, MAX_KNOWN_GROUPS) + 1);
    if (!call->known)
        return PyErr_NoMemory();
    PyObject *out = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)(row_count * sizeof(double)));
    if (out && !fill_values(call, row_count, (double *)PyByteArray_AsString(out)))
        Py_CLEAR(out);
    for (size_t i = 0; !call->asked_of->group && i < call->known_count; i++)
        model_group_close(call->known[i].prepared);
    PyMem_Free(call->known);
    return out;
}

PyObject *predict_columns(PyObject *self, PyObject *arguments)
{
    PyObject *scalars = NULL;
    PyObject *arrays = NULL;
    Py_ssize_t row_count = 0;
    const char *name = NULL;
    array_call call = {(predictor *)self, .scalars.query = ((predictor *)self)->query};
    if (!PyArg_ParseTuple(arguments, "O!O!nsi", &PyDict_Type, &scalars, &PyDict_Type, &arrays,
                          &row_count, &name, &call.tier) ||
        !request_set_all(&call.scalars, scalars) || !borrow_columns(&call, arrays, row_count))
        return NULL;
    call.tier = Py_MAX(0, Py_MIN(call.tier, MODEL_MAX_TIERS - 1));
    for (call.wanted = prediction_table; call.wanted->name; call.wanted++)
        if (strcmp(call.wanted->name, name) == 0)
            return predict_rows(&call, (size_t)row_count);
    return PyErr_Format(PyExc_AttributeError, "%s", name);
}
