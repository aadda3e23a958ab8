/* The C base class of flitwise.Group. */
#include "objects.h"
#include "request.h"

/* The lengths are in bytes, and the arrays of `members` may be NULL. */
static bool check_group(const request *asked, const model_members *members,
                        size_t accelerators_length, size_t traffic_length)
{
    size_t ranks = (size_t)asked->query.ranks;
    if (members->accelerators && accelerators_length != ranks * sizeof(int))
        return refuse("accelerators must list each of the %d ranks", (int)ranks);
    if (members->traffic && traffic_length != ranks * ranks * sizeof(double))
        return refuse("traffic must have a row and a column for each of %d ranks", (int)ranks);
    if (request_has(asked, QUERY_FIELD_BYTES) || request_has(asked, REQUEST_SHARD_BYTES) ||
        request_has(asked, QUERY_FIELD_TOKENS))
        return PyErr_Format(PyExc_TypeError, "a group has no size; give it to predict()");
    return true;
}

static PyObject *prepare(PyObject *class, PyObject *arguments)
{
    predictor *owner = NULL;
    PyObject *options = NULL;
    model_members members = MODEL_MEMBERS_INIT;
    Py_ssize_t lengths[2];
    request asked = {.query = MODEL_QUERY_INIT};
    if (!PyArg_ParseTuple(arguments, "O!O!z#z#", system_type, &owner, &PyDict_Type, &options,
                          &members.accelerators, &lengths[0], &members.traffic, &lengths[1]) ||
        !request_set_all(&asked, options) || !request_resolve_group(&asked) ||
        !check_group(&asked, &members, (size_t)lengths[0], (size_t)lengths[1]))
        return NULL;
    predictor *self = (predictor *)PyType_GenericAlloc((PyTypeObject *)class, 0);
    if (!self)
        return NULL;
    *self = (predictor){self->ob_base, owner->system, Py_NewRef(owner->tier_names), asked.query,
                        .owner = Py_NewRef((PyObject *)owner)};
    model_error error;
    if (!succeeded(model_group_prepare(self->system, &self->query, &members, &self->group, &error),
                   &error))
        Py_CLEAR(self);
    return (PyObject *)self;
}

/* The arguments of the methods that take a size. Each is None if it was left out. */
typedef struct given_size {
    PyObject *bytes;
    PyObject *shard_bytes;
    PyObject *tokens;
} given_size;

static bool parse_size(PyObject *arguments, PyObject *keywords, given_size *size)
{
    static char *names[] = {"bytes", "shard_bytes", "tokens", NULL};
    *size = (given_size){Py_None, Py_None, Py_None};
    return PyArg_ParseTupleAndKeywords(arguments, keywords, "|O$OO", names, &size->bytes,
                                       &size->shard_bytes, &size->tokens);
}

/* The whole buffer's size, or 0 on failure. */
static int64_t bytes_of(const predictor *self, const given_size *size)
{
    request asked = {.query = self->query};
    bool is_read = request_set(&asked, &request_fields[QUERY_FIELD_TOKENS], size->tokens) &&
                   request_set(&asked, &request_fields[QUERY_FIELD_BYTES], size->bytes) &&
                   request_set(&asked, &request_fields[REQUEST_SHARD_BYTES], size->shard_bytes);
    return is_read ? request_checked_size(&asked, self->system) : 0;
}

static PyObject *predict(PyObject *object, PyObject *arguments, PyObject *keywords)
{
    const predictor *self = (predictor *)object;
    given_size size;
    if (!parse_size(arguments, keywords, &size))
        return NULL;
    if (!is_scalar(size.bytes) || !is_scalar(size.shard_bytes) || !is_scalar(size.tokens))
        return PyObject_CallMethod(object, "_predict_arrays", "OOOO", self->tier_names, size.bytes,
                                   size.shard_bytes, size.tokens);
    int64_t bytes = bytes_of(self, &size);
    model_prediction prediction = MODEL_PREDICTION_INIT;
    model_group_predict(self->group, bytes, &prediction);
    return bytes ? prediction_new(&prediction, self->tier_names) : NULL;
}

static PyObject *list_candidates(PyObject *object, PyObject *arguments, PyObject *keywords)
{
    const predictor *self = (predictor *)object;
    given_size size;
    int64_t bytes = parse_size(arguments, keywords, &size) ? bytes_of(self, &size) : 0;
    PyObject *list = bytes ? PyList_New(0) : NULL;
    for (size_t i = 0; list && i < model_group_candidate_count(self->group); i++) {
        model_candidate candidate = MODEL_CANDIDATE_INIT;
        model_group_candidate(self->group, i, bytes, &candidate);
        if (candidate.refusal)
            candidate.limiting_tier = -1;
        list_take(&list, fields_dict(candidate_table, &candidate, self->tier_names));
    }
    return list;
}

static PyObject *nearest_evidence(PyObject *object, PyObject *arguments, PyObject *keywords)
{
    const predictor *self = (predictor *)object;
    given_size size;
    int64_t bytes = parse_size(arguments, keywords, &size) ? bytes_of(self, &size) : 0;
    char line[256] = "";
    model_group_nearest_evidence(self->group, bytes, line, sizeof line);
    return bytes ? PyUnicode_FromString(line) : NULL;
}

static PyObject *describe_placement(PyObject *self, PyObject *Py_UNUSED(ignored))
{
    model_placement placement = MODEL_PLACEMENT_INIT;
    model_group_placement(((predictor *)self)->group, &placement);
    return fields_dict(placement_table, &placement, NULL);
}

static PyMethodDef methods[] = {
    {"predict", AS_METHOD(predict), METH_VARARGS | METH_KEYWORDS,
     "predict($self, bytes=None, *, shard_bytes=None, tokens=None)\n--\n\n"
     "Predicts one size, or an array of them."},
    {"nearest_evidence", AS_METHOD(nearest_evidence), METH_VARARGS | METH_KEYWORDS,
     "nearest_evidence($self, bytes=None, *, shard_bytes=None, tokens=None)\n--\n\n"
     "A line that says which timings are nearest to this group and size."},
    {"_prepare", prepare, METH_VARARGS | METH_CLASS, NULL},
    {"_predict_columns", predict_columns, METH_VARARGS, NULL},
    {"_candidates", AS_METHOD(list_candidates), METH_VARARGS | METH_KEYWORDS, NULL},
    {"_placement", describe_placement, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, AS_SLOT(predictor_free)},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec group_spec = {"flitwise._core.GroupBase", sizeof(predictor), 0,
                          CLASS_FLAGS | Py_TPFLAGS_BASETYPE, slots};
