#include "system.h"

#include "prediction.h"
#include "request.h"

static const field tier_fields[] = {
    FIELD(model_tier, name, TEXT),
    FIELD(model_tier, topology, TEXT),
    FIELD(model_tier, accelerators, INT),
    FIELD(model_tier, links_per_accelerator, DOUBLE),
    {0},
};

static const field link_fields[] = {
    FIELD(model_link, name, CHARS),
    FIELD(model_link, line_rate_bytes_per_s, DOUBLE),
    FIELD(model_link, latency_s, DOUBLE),
    FIELD(model_link, max_payload_bytes, DOUBLE),
    FIELD(model_link, header_bytes, DOUBLE),
    FIELD(model_link, flit_bytes, DOUBLE),
    FIELD(model_link, fixed_efficiency, DOUBLE),
    {0},
};

static const field parameter_fields[] = {
    FIELD(model_parameter, name, CHARS),
    FIELD(model_parameter, help, TEXT),
    FIELD(model_parameter, text, TEXT),
    FIELD(model_parameter, value, DOUBLE),
    FIELD(model_parameter, unit, TEXT),
    WORD(model_parameter, standing, STANDING),
    FIELD(model_parameter, source, TEXT),
    FIELD(model_parameter, origin, TEXT),
    {0},
};

PyObject *raise_refusal(const system_object *self, const model_query *query)
{
    model_error error;
    return raise_status(model_query_check(self->system, query, &error), &error);
}

/* The last of the values belong to the names. */
static PyObject *predict_in_python(PyObject *self, PyObject *const *values, Py_ssize_t total,
                                   PyObject *names)
{
    PyObject *list = PyList_New(0);
    for (Py_ssize_t i = 0; i < total; i++)
        list_take(&list, Py_NewRef(values[i]));
    return PyObject_CallMethod(self, "_predict_in_python", "NO", list, names ? names : Py_None);
}

static PyObject *predict(PyObject *object, PyObject *const *values, Py_ssize_t count,
                         PyObject *names)
{
    const system_object *self = (system_object *)object;
    if (count > QUERY_FIELD_BYTES + 1)
        return PyErr_Format(PyExc_TypeError, "arguments after op, ranks and bytes need names");
    request asked = REQUEST_INIT;
    Py_ssize_t total = count + (names ? PyTuple_Size(names) : 0);
    for (Py_ssize_t i = 0; i < total; i++) {
        const input_field *spec =
            i < count ? &request_fields[i]
                      : argument_named(request_fields, PyTuple_GetItem(names, i - count));
        if (spec && !is_plain_value(spec, values[i]))
            return predict_in_python(object, values, total, names);
        if (!spec || !request_set(&asked, spec, values[i]))
            return NULL;
    }
    if (!request_has_plain_mesh(&asked))
        return predict_in_python(object, values, total, names);
    if (!request_resolve_group(&asked) || !request_resolve_size(&asked))
        return NULL;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if (model_predict(self->system, &asked.query, &prediction) != MODEL_OK)
        return raise_refusal(self, &asked.query);
    return prediction_new(&prediction, self->tier_names);
}

static PyObject *tier_names_of(const model_system *system)
{
    PyObject *names = PyList_New(0);
    model_tier tier = MODEL_TIER_INIT;
    for (int i = 0; names && model_system_tier(system, i, &tier, NULL) == MODEL_OK; i++)
        list_take(&names, PyUnicode_FromFormat("%s", tier.name));
    PyObject *tuple = names ? PyList_AsTuple(names) : NULL;
    Py_XDECREF(names);
    return tuple;
}

static PyObject *wrap_system(PyObject *class, model_system *system)
{
    PyObject *tier_names = tier_names_of(system);
    PyObject *object = tier_names ? PyType_GenericAlloc((PyTypeObject *)class, 0) : NULL;
    if (!object) {
        Py_XDECREF(tier_names);
        model_system_close(system);
        return NULL;
    }
    ((system_object *)object)->system = system;
    ((system_object *)object)->tier_names = tier_names;
    return object;
}

static PyObject *open_named(PyObject *class, PyObject *name_or_path)
{
    PyObject *encoded = NULL;
    if (!PyUnicode_FSConverter(name_or_path, &encoded))
        return NULL;
    model_system *system = NULL;
    model_error error;
    model_status status = model_system_open(PyBytes_AsString(encoded), &system, &error);
    Py_DECREF(encoded);
    return status == MODEL_OK ? wrap_system(class, system) : raise_status(status, &error);
}

static PyObject *open_text(PyObject *class, PyObject *arguments)
{
    const char *yaml = NULL;
    Py_ssize_t length_bytes = 0;
    if (!PyArg_ParseTuple(arguments, "s#", &yaml, &length_bytes))
        return NULL;
    model_system *system = NULL;
    model_error error;
    model_status status = model_system_open_text(yaml, (size_t)length_bytes, &system, &error);
    return status == MODEL_OK ? wrap_system(class, system) : raise_status(status, &error);
}

/* `pairs` is a list of (name, text), which keeps the texts alive. */
static PyObject *derive(PyObject *self, PyObject *pairs)
{
    Py_ssize_t count = PyList_Size(pairs);
    if (count < 0)
        return NULL;
    model_override *overrides = PyMem_Calloc((size_t)count + 1, sizeof *overrides);
    bool is_read = overrides || PyErr_NoMemory();
    for (Py_ssize_t i = 0; overrides && is_read && i < count; i++)
        is_read = PyArg_ParseTuple(PyList_GetItem(pairs, i), "ss", &overrides[i].name,
                                   &overrides[i].text);
    model_system *derived = NULL;
    model_error error;
    model_status status = is_read ? model_system_derive(((system_object *)self)->system, overrides,
                                                        (size_t)count, &derived, &error)
                                  : MODEL_OK;
    PyMem_Free(overrides);
    if (!is_read)
        return NULL;
    return status == MODEL_OK ? wrap_system((PyObject *)Py_TYPE(self), derived)
                              : raise_status(status, &error);
}

static PyObject *list_tiers(PyObject *self, PyObject *Py_UNUSED(ignored))
{
    const model_system *system = ((system_object *)self)->system;
    PyObject *list = PyList_New(0);
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    for (int i = 0; list && model_system_tier(system, i, &tier, &link) == MODEL_OK; i++)
        list_take(&list, Py_BuildValue("NN", fields_dict(tier_fields, &tier, NULL),
                                       fields_dict(link_fields, &link, NULL)));
    return list;
}

static PyObject *list_parameters(PyObject *self, PyObject *Py_UNUSED(ignored))
{
    const model_system *system = ((system_object *)self)->system;
    PyObject *list = PyList_New(0);
    model_parameter parameter = MODEL_PARAMETER_INIT;
    for (size_t i = 0; list && model_system_parameter(system, i, &parameter) == MODEL_OK; i++)
        list_take(&list, fields_dict(parameter_fields, &parameter, NULL));
    return list;
}

static PyObject *list_warnings(PyObject *self, PyObject *overrides_only)
{
    const model_system *system = ((system_object *)self)->system;
    PyObject *list = PyList_New(0);
    model_parameter parameter = MODEL_PARAMETER_INIT;
    model_error warning;
    for (size_t i = 0; list && i < model_system_parameter_count(system); i++)
        if ((overrides_only != Py_True ||
             (model_system_parameter(system, i, &parameter) == MODEL_OK &&
              strcmp(parameter.origin, "override") == 0)) &&
            model_system_parameter_warning(system, i, &warning))
            list_take(&list, text_value(warning.message));
    return list;
}

static PyObject *find_parameter(PyObject *self, PyObject *name)
{
    const char *text = text_of(name, "a parameter's name");
    if (!text)
        return NULL;
    model_parameter parameter = MODEL_PARAMETER_INIT;
    model_error error;
    model_status status =
        model_system_find_parameter(((system_object *)self)->system, text, &parameter, &error);
    return status == MODEL_OK ? fields_dict(parameter_fields, &parameter, NULL)
                              : raise_status(status, &error);
}

static void deallocate(PyObject *object)
{
    system_object *self = (system_object *)object;
    model_system_close(self->system);
    Py_XDECREF(self->tier_names);
    free_instance(object);
}

static PyMethodDef methods[] = {
    {"predict", (PyCFunction)(void (*)(void))predict, METH_FASTCALL | METH_KEYWORDS,
     "predict($self, op, ranks=None, bytes=None, **options)\n--\n\n"
     "Predicts one collective, or many where any argument is an array.\n\n"
     "`bytes` is the whole buffer, as in nccl-tests; give `shard_bytes` for one rank's shard.\n"
     "`mesh` and `dimension`, or a `rank_list`, may replace `ranks`. The other options are the\n"
     "flags of `flitwise predict`, with underscores."},
    {"_open", open_named, METH_O | METH_CLASS, NULL},
    {"_open_text", open_text, METH_VARARGS | METH_CLASS, NULL},
    {"_derive", derive, METH_O, NULL},
    {"_tiers", list_tiers, METH_NOARGS, NULL},
    {"_parameters", list_parameters, METH_NOARGS, NULL},
    {"_warnings", list_warnings, METH_O, NULL},
    {"_parameter", find_parameter, METH_O, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, AS_SLOT(deallocate)},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec system_spec = {"flitwise._core.SystemBase", sizeof(system_object),
                           .flags = Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE |
                                    Py_TPFLAGS_DISALLOW_INSTANTIATION,
                           .slots = slots};
PyTypeObject *system_type;
