/* The C base class of flitwise.System. predict() is in C because a Python call frame would cost
 * more than the prediction. */
#include "objects.h"
#include "request.h"

PyObject *raise_refusal(const predictor *self, const model_query *query)
{
    model_error error;
    succeeded(model_query_check(self->system, query, &error), &error);
    return NULL;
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

static PyObject *answer(const predictor *self, request *asked)
{
    if (!request_resolve_group(asked) || !request_resolve_size(asked))
        return NULL;
    model_prediction prediction = MODEL_PREDICTION_INIT;
    if (model_predict(self->system, &asked->query, &prediction) != MODEL_OK)
        return raise_refusal(self, &asked->query);
    return prediction_new(&prediction, self->tier_names);
}

static PyObject *predict(PyObject *self, PyObject *const *values, Py_ssize_t count, PyObject *names)
{
    if (count > QUERY_FIELD_BYTES + 1)
        return PyErr_Format(PyExc_TypeError, "arguments after op, ranks and bytes need names");
    request asked = {.query = MODEL_QUERY_INIT};
    Py_ssize_t total = count + (names ? PyTuple_Size(names) : 0);
    for (Py_ssize_t i = 0; i < total; i++) {
        const input_field *spec =
            i < count ? &request_fields[i] : request_field(PyTuple_GetItem(names, i - count));
        if (spec && !is_plain_value(spec, values[i]))
            return predict_in_python(self, values, total, names);
        if (!spec || !request_set(&asked, spec, values[i]))
            return NULL;
    }
    if (!request_has_plain_mesh(&asked))
        return predict_in_python(self, values, total, names);
    return answer((predictor *)self, &asked);
}

static PyObject *predict_plain(PyObject *self, PyObject *keywords)
{
    request asked = {.query = MODEL_QUERY_INIT};
    return request_set_all(&asked, keywords) ? answer((predictor *)self, &asked) : NULL;
}

static PyObject *tier_names_of(const model_system *system)
{
    PyObject *names = PyList_New(0);
    model_tier tier = MODEL_TIER_INIT;
    for (int i = 0; names && model_system_tier(system, i, &tier, NULL) == MODEL_OK; i++)
        list_take(&names, text_value(tier.name));
    return PyObject_CallFunction((PyObject *)&PyTuple_Type, "N", names);
}

/* Takes over `system`. */
static PyObject *wrap_system(PyTypeObject *class, model_system *system)
{
    predictor *self = (predictor *)PyType_GenericAlloc(class, 0);
    if (!self) {
        model_system_close(system);
        return NULL;
    }
    *self = (predictor){self->ob_base, system, tier_names_of(system), .query = MODEL_QUERY_INIT};
    if (!self->tier_names)
        Py_CLEAR(self);
    return (PyObject *)self;
}

static PyObject *open_system(PyObject *class, PyObject *arguments, PyObject *keywords)
{
    static char *either[] = {"name_or_path", "yaml", NULL};
    const char *name = NULL;
    const char *yaml = NULL;
    Py_ssize_t yaml_bytes = 0;
    if (!PyArg_ParseTupleAndKeywords(arguments, keywords, "|ys#", either, &name, &yaml,
                                     &yaml_bytes))
        return NULL;
    model_system *system = NULL;
    model_error error;
    model_status status = yaml ? model_system_open_text(yaml, (size_t)yaml_bytes, &system, &error)
                               : model_system_open(name, &system, &error);
    return succeeded(status, &error) ? wrap_system((PyTypeObject *)class, system) : NULL;
}

static PyObject *derive(PyObject *self, PyObject *pairs)
{
    model_override *overrides = overrides_read(pairs);
    if (!overrides)
        return NULL;
    model_system *derived = NULL;
    model_error error;
    model_status status = model_system_derive(((predictor *)self)->system, overrides,
                                              (size_t)PyTuple_Size(pairs), &derived, &error);
    PyMem_Free(overrides);
    return succeeded(status, &error) ? wrap_system(Py_TYPE(self), derived) : NULL;
}

static PyObject *list_tiers(PyObject *self, PyObject *Py_UNUSED(ignored))
{
    const model_system *system = ((predictor *)self)->system;
    PyObject *list = PyList_New(0);
    model_tier tier = MODEL_TIER_INIT;
    model_link link = MODEL_LINK_INIT;
    for (int i = 0; list && model_system_tier(system, i, &tier, &link) == MODEL_OK; i++)
        list_take(&list, Py_BuildValue("NN", fields_dict(tier_table, &tier, NULL),
                                       fields_dict(link_table, &link, NULL)));
    return list;
}

static PyObject *list_parameters(PyObject *self, PyObject *Py_UNUSED(ignored))
{
    const model_system *system = ((predictor *)self)->system;
    PyObject *list = PyList_New(0);
    model_parameter parameter = MODEL_PARAMETER_INIT;
    for (size_t i = 0; list && model_system_parameter(system, i, &parameter) == MODEL_OK; i++)
        list_take(&list, fields_dict(parameter_table, &parameter, NULL));
    return list;
}

static PyObject *list_warnings(PyObject *self, PyObject *overrides_only)
{
    const model_system *system = ((predictor *)self)->system;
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
        model_system_find_parameter(((predictor *)self)->system, text, &parameter, &error);
    return succeeded(status, &error) ? fields_dict(parameter_table, &parameter, NULL) : NULL;
}

/* Each instance holds a reference to its class. */
void predictor_free(PyObject *object)
{
    predictor *self = (predictor *)object;
    PyTypeObject *class = Py_TYPE(object);
    model_group_close(self->group);
    if (!self->owner)
        model_system_close(self->system);
    Py_XDECREF(self->owner);
    Py_XDECREF(self->tier_names);
    (__extension__(freefunc) PyType_GetSlot(class, Py_tp_free))(object);
    Py_DECREF(class);
}

static PyMethodDef methods[] = {
    {"predict", AS_METHOD(predict), METH_FASTCALL | METH_KEYWORDS,
     "predict($self, op, ranks=None, bytes=None, **options)\n--\n\n"
     "Predicts one collective, or many where any argument is an array.\n\n"
     "`bytes` is the whole buffer, as in nccl-tests; give `shard_bytes` for one rank's shard.\n"
     "`mesh` and `dimension`, or a `rank_list`, may replace `ranks`. The other options are the\n"
     "flags of `flitwise predict`, with underscores."},
    {"_predict_plain", predict_plain, METH_O, NULL},
    {"_predict_columns", predict_columns, METH_VARARGS, NULL},
    {"_open", AS_METHOD(open_system), METH_VARARGS | METH_KEYWORDS | METH_CLASS, NULL},
    {"_derive", derive, METH_O, NULL},
    {"_tiers", list_tiers, METH_NOARGS, NULL},
    {"_parameters", list_parameters, METH_NOARGS, NULL},
    {"_warnings", list_warnings, METH_O, NULL},
    {"_parameter", find_parameter, METH_O, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, AS_SLOT(predictor_free)},
    {Py_tp_methods, methods},
    {0},
};

PyType_Spec system_spec = {"flitwise._core.SystemBase", sizeof(predictor), 0,
                           CLASS_FLAGS | Py_TPFLAGS_BASETYPE, slots};
PyTypeObject *system_type;
