/* The C base class of flitwise.Group. */
#include "system.h"

#include "prediction.h"
#include "request.h"

static const field candidate_fields[] = {
    WORD(model_candidate, algorithm, ALGORITHM),
    WORD(model_candidate, protocol, PROTOCOL),
    FIELD(model_candidate, refusal, TEXT),
    FIELD(model_candidate, chosen, BOOL),
    FIELD(model_candidate, time_s, DOUBLE),
    FIELD(model_candidate, launch_s, DOUBLE),
    FIELD(model_candidate, steps_s, DOUBLE),
    FIELD(model_candidate, wire_s, DOUBLE),
    FIELD(model_candidate, kernel_s, DOUBLE),
    FIELD(model_candidate, ramp_s, DOUBLE),
    FIELD(model_candidate, correction_s, DOUBLE),
    FIELD(model_candidate, limiting_tier, TIER),
    FIELD(model_candidate, links, DOUBLE),
    FIELD(model_candidate, line_rate_bytes_per_s, DOUBLE),
    FIELD(model_candidate, packet_efficiency, DOUBLE),
    FIELD(model_candidate, path_efficiency, DOUBLE),
    FIELD(model_candidate, protocol_efficiency, DOUBLE),
    FIELD(model_candidate, algorithm_efficiency, DOUBLE),
    FIELD(model_candidate, sharing, DOUBLE),
    FIELD(model_candidate, attained_rate_bytes_per_s, DOUBLE),
    FIELD(model_candidate, traffic_factor, DOUBLE),
    FIELD(model_candidate, lacks_ring, BOOL),
    FIELD(model_candidate, uses_via, BOOL),
    WORD(model_candidate, kernel, KERNEL),
    {0},
};

static const field placement_fields[] = {
    FIELD(model_placement, nodes, INT),
    FIELD(model_placement, ranks_per_node, INT),
    FIELD(model_placement, domains, INT),
    FIELD(model_placement, siblings, INT),
    FIELD(model_placement, slice, SLICE),
    FIELD(model_placement, wrapped_axes, AXES),
    {0},
};

/* The bytes of an array; NULL if it was not given. */
typedef struct array_bytes {
    const char *start;
    Py_ssize_t length;
} array_bytes;

static bool check_lengths(size_t ranks, const array_bytes *accelerators, const array_bytes *traffic)
{
    if (accelerators->start && (size_t)accelerators->length != ranks * sizeof(int))
        return raise_argument("accelerators must list each of the %d ranks", (int)ranks);
    if (traffic->start && (size_t)traffic->length != ranks * ranks * sizeof(double))
        return raise_argument("traffic must have a row and a column for each of %d ranks",
                              (int)ranks);
    return true;
}

static bool prepare_group(group_object *self, PyObject *options, const array_bytes *accelerators,
                          const array_bytes *traffic)
{
    request asked = REQUEST_INIT;
    if (!request_set_all(&asked, options) || !request_resolve_group(&asked) ||
        !check_lengths((size_t)asked.query.ranks, accelerators, traffic))
        return false;
    if (request_has(&asked, QUERY_FIELD_BYTES) || request_has(&asked, REQUEST_SHARD_BYTES) ||
        request_has(&asked, QUERY_FIELD_TOKENS))
        return PyErr_Format(PyExc_TypeError, "a group has no size; give it to predict()");
    model_members members = MODEL_MEMBERS_INIT;
    members.accelerators = (const int *)accelerators->start;
    members.traffic = (const double *)traffic->start;
    self->query = asked.query;
    model_error error;
    model_status status =
        model_group_prepare(self->owner->system, &self->query, &members, &self->group, &error);
    return status == MODEL_OK || raise_status(status, &error);
}

static PyObject *prepare(PyObject *class, PyObject *arguments)
{
    PyObject *owner = NULL;
    PyObject *options = NULL;
    array_bytes accelerators;
    array_bytes traffic;
    if (!PyArg_ParseTuple(arguments, "O!O!z#z#", system_type, &owner, &PyDict_Type, &options,
                          &accelerators.start, &accelerators.length, &traffic.start,
                          &traffic.length))
        return NULL;
    group_object *self = (group_object *)PyType_GenericAlloc((PyTypeObject *)class, 0);
    if (self) {
        self->owner = (system_object *)Py_NewRef(owner);
        if (!prepare_group(self, options, &accelerators, &traffic))
            Py_CLEAR(self);
    }
    return (PyObject *)self;
}

/* Reads the buffer size from the arguments (bytes, shard_bytes, tokens). Returns 0 on failure. */
static int64_t read_size(const group_object *self, PyObject *arguments)
{
    PyObject *bytes = NULL;
    PyObject *shard_bytes = NULL;
    PyObject *tokens = NULL;
    request asked = {.query = self->query};
    if (!PyArg_UnpackTuple(arguments, "predict", 3, 3, &bytes, &shard_bytes, &tokens) ||
        !request_set(&asked, &request_fields[QUERY_FIELD_TOKENS], tokens) ||
        !request_set(&asked, &request_fields[QUERY_FIELD_BYTES], bytes) ||
        !request_set(&asked, &request_fields[REQUEST_SHARD_BYTES], shard_bytes) ||
        !request_resolve_size(&asked))
        return 0;
    if (asked.query.bytes >= 1 && asked.query.bytes <= MODEL_MAX_BYTES)
        return asked.query.bytes;
    raise_refusal(self->owner, &asked.query);
    return 0;
}

static PyObject *predict(PyObject *object, PyObject *arguments)
{
    const group_object *self = (group_object *)object;
    int64_t bytes = read_size(self, arguments);
    if (!bytes)
        return NULL;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    model_group_predict(self->group, bytes, &prediction);
    return prediction_new(&prediction, self->owner->tier_names);
}

static PyObject *list_candidates(PyObject *object, PyObject *arguments)
{
    const group_object *self = (group_object *)object;
    int64_t bytes = read_size(self, arguments);
    PyObject *list = bytes ? PyList_New(0) : NULL;
    for (size_t i = 0; list && i < model_group_candidate_count(self->group); i++) {
        model_candidate candidate = MODEL_CANDIDATE_INIT;
        model_group_candidate(self->group, i, bytes, &candidate);
        if (candidate.refusal)
            candidate.limiting_tier = -1;
        list_take(&list, fields_dict(candidate_fields, &candidate, self->owner->tier_names));
    }
    return list;
}

static PyObject *nearest_evidence(PyObject *object, PyObject *arguments)
{
    const group_object *self = (group_object *)object;
    int64_t bytes = read_size(self, arguments);
    char line[256] = "";
    model_group_nearest_evidence(self->group, bytes, line, sizeof line);
    return bytes ? PyUnicode_FromString(line) : NULL;
}

static PyObject *describe_placement(PyObject *self, PyObject *Py_UNUSED(ignored))
{
    model_placement placement = MODEL_PLACEMENT_INIT;
    model_group_placement(((group_object *)self)->group, &placement);
    return fields_dict(placement_fields, &placement, NULL);
}

static void deallocate(PyObject *object)
{
    group_object *self = (group_object *)object;
    model_group_close(self->group);
    Py_XDECREF(self->owner);
    free_instance(object);
}

static PyMethodDef methods[] = {
    {"_prepare", prepare, METH_VARARGS | METH_CLASS, NULL},
    {"_predict", predict, METH_VARARGS, NULL},
    {"_candidates", list_candidates, METH_VARARGS, NULL},
    {"_nearest_evidence", nearest_evidence, METH_VARARGS, NULL},
    {"_placement", describe_placement, METH_NOARGS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, AS_SLOT(deallocate)},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec group_spec = {"flitwise._core.GroupBase", sizeof(group_object),
                          .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE |
                                   Py_TPFLAGS_DISALLOW_INSTANTIATION,
                          .slots = slots};
PyTypeObject *group_type;
