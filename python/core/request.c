#include "request.h"

/* The query comes first in a request, so its offsets hold for both. */
const input_field request_fields[] = {
    /* clang-format off */
    QUERY_FIELDS(QUERY_ROW)
    {"shard_bytes", offsetof(request, shard_bytes), .kind = INPUT_BYTES},
    {.name = "mesh"},
    {.name = "dimension"},
    {0},
    /* clang-format on */
};
_Static_assert(Py_ARRAY_LENGTH(request_fields) <= REQUEST_MAX_FIELDS, "a bit for each field");

bool is_column(const input_field *spec, PyObject *value)
{
    if (PyLong_Check(value) || PyUnicode_Check(value) || !PySequence_Check(value))
        return false;
    ptrdiff_t position = spec - request_fields;
    return spec->kind != INPUT_SLICE && position != REQUEST_MESH && position != REQUEST_DIMENSION;
}

bool request_set(request *self, const input_field *spec, PyObject *value)
{
    int position = (int)(spec - request_fields);
    if (value == Py_None)
        return true;
    if (request_has(self, position)) {
        PyErr_Format(PyExc_TypeError, "%s is given twice", spec->name);
        return false;
    }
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
        const input_field *spec = argument_named(request_fields, name);
        if (!spec || !request_set(self, spec, value))
            return false;
    }
    return true;
}

static bool refuse_arguments(const char *message)
{
    PyErr_SetString(PyExc_TypeError, message);
    return false;
}

static bool read_lengths(PyObject *mesh, int lengths[MODEL_MAX_MESH])
{
    static const input_field length = {.name = "a mesh's length", .kind = INPUT_COUNT};
    PyObject *value = NULL;
    size_t count = 0;
    for (Py_ssize_t position = 0;
         count < MODEL_MAX_MESH && PyDict_Next(mesh, &position, NULL, &value);)
        if (!argument_read(&length, value, &lengths[count++]))
            return false;
    return true;
}

static bool pick_dimension(PyObject *mesh, PyObject *name, unsigned *spanned)
{
    PyObject *key = NULL;
    unsigned bit = 1;
    for (Py_ssize_t position = 0; PyDict_Next(mesh, &position, &key, NULL); bit <<= 1) {
        int is_same = PyObject_RichCompareBool(key, name, Py_EQ);
        if (is_same) {
            *spanned |= bit;
            return is_same > 0;
        }
    }
    return raise_argument("the mesh %R has no dimension %R", mesh, name);
}

static bool span_dict(request *self, PyObject *mesh)
{
    int lengths[MODEL_MAX_MESH] = {0};
    unsigned spanned = 0;
    bool is_several = PyTuple_Check(self->dimension) || PyList_Check(self->dimension);
    PyObject **names = is_several ? PySequence_Fast_ITEMS(self->dimension) : &self->dimension;
    for (Py_ssize_t i = 0; i < (is_several ? Py_SIZE(self->dimension) : 1); i++)
        if (!pick_dimension(mesh, names[i], &spanned))
            return false;
    if (!read_lengths(mesh, lengths))
        return false;
    int siblings = self->query.siblings;
    model_error error;
    model_status status =
        model_query_span_mesh(&self->query, lengths, (size_t)PyDict_Size(mesh), spanned, &error);
    if (siblings)
        self->query.siblings = siblings;
    return status == MODEL_OK || raise_status(status, &error);
}

static bool span_mesh(request *self)
{
    if (!self->mesh || !self->dimension ||
        !PyType_HasFeature(Py_TYPE(self->mesh), Py_TPFLAGS_MAPPING))
        return refuse_arguments("give a mesh with a dimension: mesh={'dp': 8, 'tp': 4}, "
                                "dimension='dp'");
    if (request_has(self, QUERY_FIELD_RANKS) || request_has(self, QUERY_FIELD_STRIDE))
        return refuse_arguments("a mesh sets ranks and stride; leave them out");
    if (PyDict_CheckExact(self->mesh))
        return span_dict(self, self->mesh);
    /* An OrderedDict's order need not be that of the dict beneath it. */
    PyObject *copy = PyObject_CallOneArg((PyObject *)&PyDict_Type, self->mesh);
    bool is_spanned = copy && span_dict(self, copy);
    Py_XDECREF(copy);
    return is_spanned;
}

bool request_resolve_group(request *self)
{
    if (!request_has(self, QUERY_FIELD_OP))
        return refuse_arguments("op is required, such as 'all_reduce'");
    if (self->mesh || self->dimension)
        return span_mesh(self);
    if (request_has(self, QUERY_FIELD_RANKS))
        return true;
    self->query.ranks = 2;
    return self->query.op == MODEL_P2P || refuse_arguments("ranks is required, or else a mesh");
}

bool request_resolve_size(request *self)
{
    bool has_tokens = request_has(self, QUERY_FIELD_TOKENS);
    if (request_has(self, QUERY_FIELD_BYTES) + request_has(self, REQUEST_SHARD_BYTES) +
            has_tokens !=
        1)
        return refuse_arguments(
            "give either bytes or shard_bytes, or tokens for a dispatch or a combine");
    if (has_tokens)
        self->query.bytes = model_query_bytes(&self->query);
    if (!request_has(self, REQUEST_SHARD_BYTES))
        return true;
    self->query.bytes = model_whole_bytes(self->query.op, self->query.ranks, self->shard_bytes);
    return self->query.bytes || self->query.ranks < 1 ||
           raise_argument("shard_bytes must make a buffer of 1 to 2^50 bytes, and is %lld",
                          (long long)self->shard_bytes);
}
