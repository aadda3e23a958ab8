#include "request.h"

/* The query comes first in a request, so its offsets hold for both. */
const input_field request_fields[] = {
    /* clang-format off */
    QUERY_FIELDS(QUERY_ROW)
    {"shard_bytes", offsetof(request, shard_bytes), .kind = INPUT_BYTES},
    {.name = "mesh"},
    {.name = "dimension"},
    {.name = "accelerators"}, /* Python turns these two into a group */
    {.name = "rank_list"},
    {0},
    /* clang-format on */
};
_Static_assert(sizeof request_fields / sizeof *request_fields <= REQUEST_MAX_FIELDS,
               "a bit for each field");

static void refuse_name(const char *name)
{
    const char *names[REQUEST_MAX_FIELDS];
    size_t count = 0;
    for (; request_fields[count].name; count++)
        names[count] = request_fields[count].name;
    const char *nearest = model_nearest_word(name, names, count);
    if (nearest)
        PyErr_Format(PyExc_TypeError, "unknown argument '%s'; did you mean '%s'?", name, nearest);
    else
        PyErr_Format(PyExc_TypeError, "unknown argument '%s'", name);
}

const input_field *request_field(PyObject *name)
{
    const char *text = text_of(name, "an argument's name");
    if (!text)
        return NULL;
    for (const input_field *spec = request_fields; spec->name; spec++)
        if (spec->name[0] == text[0] && strcmp(spec->name, text) == 0)
            return spec;
    refuse_name(text);
    return NULL;
}

bool is_scalar(PyObject *value)
{
    return value == Py_None || PyLong_Check(value) || PyUnicode_Check(value) ||
           (PyNumber_Check(value) && !PySequence_Check(value));
}

bool is_plain_value(const input_field *spec, PyObject *value)
{
    ptrdiff_t position = spec - request_fields;
    if (value == Py_None || position == REQUEST_MESH || position == REQUEST_DIMENSION)
        return true;
    if (position > REQUEST_DIMENSION)
        return false;
    if (spec->kind == INPUT_WORD)
        return PyUnicode_Check(value);
    return spec->kind == INPUT_SLICE || is_scalar(value);
}

bool request_set(request *self, const input_field *spec, PyObject *value)
{
    int position = (int)(spec - request_fields);
    if (value == Py_None)
        return true;
    if (request_has(self, position))
        return PyErr_Format(PyExc_TypeError, "%s is given twice", spec->name);
    self->given |= UINT64_C(1) << position;
    if (position == REQUEST_MESH)
        self->mesh = value;
    else if (position == REQUEST_DIMENSION)
        self->dimension = value;
    else
        return argument_read(spec, value, self);
    return true;
}

bool request_set_all(request *self, PyObject *values)
{
    PyObject *name = NULL;
    PyObject *value = NULL;
    for (Py_ssize_t position = 0; PyDict_Next(values, &position, &name, &value);) {
        const input_field *spec = request_field(name);
        if (!spec || !request_set(self, spec, value))
            return false;
    }
    return true;
}

/* The index of the request's dimension, if that is one name in a dict or one index in a tuple.
 * Otherwise -1: meshes.py turns every other mesh into such a tuple. */
static Py_ssize_t dimension_index(const request *self)
{
    if (PyTuple_CheckExact(self->mesh) && PyLong_CheckExact(self->dimension)) {
        int overflow = 0;
        long index = PyLong_AsLongAndOverflow(self->dimension, &overflow);
        return index >= 0 && index < PyTuple_Size(self->mesh) ? index : -1;
    }
    if (!PyDict_CheckExact(self->mesh) || !PyUnicode_CheckExact(self->dimension))
        return -1;
    PyObject *name = NULL;
    for (Py_ssize_t position = 0, i = 0; PyDict_Next(self->mesh, &position, &name, NULL); i++)
        if (PyUnicode_CheckExact(name) && PyUnicode_Compare(name, self->dimension) == 0)
            return i;
    return -1;
}

bool request_has_plain_mesh(const request *self)
{
    return !self->mesh || (self->dimension && dimension_index(self) >= 0);
}

/* Returns how many dimensions the dict or the tuple has, or -1 on failure. */
static Py_ssize_t read_lengths(PyObject *mesh, int lengths[MODEL_MAX_MESH])
{
    static const input_field length = {.name = "a mesh's length", .kind = INPUT_COUNT};
    Py_ssize_t count = PyObject_Size(mesh);
    for (Py_ssize_t i = 0, position = 0; i < count && i < MODEL_MAX_MESH; i++) {
        PyObject *value = PyTuple_CheckExact(mesh) ? PyTuple_GetItem(mesh, i) : NULL;
        if (!value && !PyDict_Next(mesh, &position, NULL, &value))
            return i;
        if (!argument_read(&length, value, &lengths[i]))
            return -1;
    }
    return count;
}

static bool span_mesh(request *self)
{
    Py_ssize_t index = self->mesh && self->dimension ? dimension_index(self) : -1;
    if (index < 0)
        return PyErr_Format(PyExc_TypeError,
                            "give a mesh with a dimension: mesh={'dp': 8, 'tp': 4}, "
                            "dimension='dp'");
    if (request_has(self, QUERY_FIELD_RANKS) || request_has(self, QUERY_FIELD_STRIDE))
        return PyErr_Format(PyExc_TypeError, "a mesh sets ranks and stride; leave them out");
    int lengths[MODEL_MAX_MESH] = {0};
    Py_ssize_t count = read_lengths(self->mesh, lengths);
    if (count < 0)
        return false;
    int siblings = self->query.siblings;
    model_error error;
    model_status status = model_query_span_mesh(&self->query, lengths, (size_t)count,
                                                1U << index % MODEL_MAX_MESH, &error);
    if (siblings)
        self->query.siblings = siblings;
    return succeeded(status, &error);
}

bool request_resolve_group(request *self)
{
    if (!request_has(self, QUERY_FIELD_OP))
        return PyErr_Format(PyExc_TypeError, "op is required, such as 'all_reduce'");
    if (self->mesh || self->dimension)
        return span_mesh(self);
    if (request_has(self, QUERY_FIELD_RANKS))
        return true;
    self->query.ranks = 2;
    return self->query.op == MODEL_P2P ||
           PyErr_Format(PyExc_TypeError, "ranks is required, or else a mesh");
}

bool request_resolve_size(request *self)
{
    bool has_tokens = request_has(self, QUERY_FIELD_TOKENS);
    int sizes_given =
        request_has(self, QUERY_FIELD_BYTES) + request_has(self, REQUEST_SHARD_BYTES) + has_tokens;
    if (sizes_given != 1)
        return PyErr_Format(
            PyExc_TypeError,
            "give either bytes or shard_bytes, or tokens for a dispatch or a combine");
    if (has_tokens)
        self->query.bytes = model_query_bytes(&self->query);
    if (!request_has(self, REQUEST_SHARD_BYTES))
        return true;
    self->query.bytes = model_whole_bytes(self->query.op, self->query.ranks, self->shard_bytes);
    return self->query.bytes || self->query.ranks < 1 ||
           refuse("shard_bytes must make a buffer of 1 to 2^50 bytes, and is %lld",
                  (long long)self->shard_bytes);
}

int64_t request_checked_size(request *self, const model_system *system)
{
    if (!request_resolve_size(self))
        return 0;
    if (self->query.bytes >= 1 && self->query.bytes <= MODEL_MAX_BYTES)
        return self->query.bytes;
    model_error error;
    succeeded(model_query_check(system, &self->query, &error), &error);
    return 0;
}
