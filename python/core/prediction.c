/* flitwise.Prediction. It holds the C struct, and converts a field only when that is read. */
#include "objects.h"

typedef struct prediction_object {
    PyObject ob_base;
    PyObject *tier_names;
    model_prediction values;
} prediction_object;

static PyGetSetDef attributes[sizeof prediction_table / sizeof *prediction_table];

PyObject *prediction_new(const model_prediction *values, PyObject *tier_names)
{
    prediction_object *self = PyObject_New(prediction_object, prediction_type);
    if (self) {
        self->tier_names = Py_NewRef(tier_names);
        self->values = *values;
    }
    return (PyObject *)self;
}

static void deallocate(PyObject *self)
{
    Py_DECREF(((prediction_object *)self)->tier_names);
    PyObject_Free(self);
    Py_DECREF(prediction_type);
}

static PyObject *attribute(PyObject *object, void *spec)
{
    const prediction_object *self = (prediction_object *)object;
    return field_value(spec, &self->values, self->tier_names);
}

static PyObject *as_dict(PyObject *object, PyObject *Py_UNUSED(ignored))
{
    const prediction_object *self = (prediction_object *)object;
    return fields_dict(prediction_table, &self->values, self->tier_names);
}

static PyObject *represent(PyObject *self)
{
    PyObject *dict = as_dict(self, NULL);
    PyObject *text = dict ? PyUnicode_FromFormat("<Prediction %R>", dict) : NULL;
    Py_XDECREF(dict);
    return text;
}

static PyObject *compare(PyObject *self, PyObject *other, int relation)
{
    if (Py_TYPE(other) != prediction_type || (relation != Py_EQ && relation != Py_NE))
        Py_RETURN_NOTIMPLEMENTED;
    PyObject *ours = as_dict(self, NULL);
    PyObject *theirs = ours ? as_dict(other, NULL) : NULL;
    PyObject *result = theirs ? PyObject_RichCompare(ours, theirs, relation) : NULL;
    Py_XDECREF(ours);
    Py_XDECREF(theirs);
    return result;
}

/* The struct only ever grows at its end, so its bytes can be read by any later version. */
static PyObject *reduce(PyObject *object, PyObject *Py_UNUSED(ignored))
{
    const prediction_object *self = (prediction_object *)object;
    return Py_BuildValue("N(y#O)", PyObject_GetAttrString((PyObject *)prediction_type, "_restore"),
                         &self->values, (Py_ssize_t)sizeof self->values, self->tier_names);
}

static PyObject *restore(PyObject *Py_UNUSED(class), PyObject *arguments)
{
    const char *bytes = NULL;
    Py_ssize_t length = 0;
    PyObject *tier_names = NULL;
    if (!PyArg_ParseTuple(arguments, "y#O!", &bytes, &length, &PyTuple_Type, &tier_names))
        return NULL;
    model_prediction values = MODEL_PREDICTION_INIT;
    memcpy(&values, bytes, Py_MIN((size_t)length, sizeof values));
    return prediction_new(&values, tier_names);
}

static PyMethodDef methods[] = {
    {"as_dict", as_dict, METH_NOARGS, "Every field, by name."},
    {"__reduce__", reduce, METH_NOARGS, NULL},
    {"_restore", restore, METH_VARARGS | METH_CLASS, NULL},
    {0},
};

static PyType_Slot slots[] = {
    {Py_tp_doc, "The time of one collective, its 80% interval and its parts."},
    {Py_tp_dealloc, AS_SLOT(deallocate)},
    {Py_tp_repr, AS_SLOT(represent)},
    {Py_tp_richcompare, AS_SLOT(compare)},
    {Py_tp_methods, methods},
    {Py_tp_getset, attributes},
    {0},
};

PyType_Spec prediction_spec = {"flitwise.Prediction", sizeof(prediction_object), 0, CLASS_FLAGS,
                               slots};
PyTypeObject *prediction_type;

void prediction_add_attributes(void)
{
    for (size_t i = 0; prediction_table[i].name; i++)
        attributes[i] = (PyGetSetDef){prediction_table[i].name, attribute,
                                      .closure = (void *)&prediction_table[i]};
}
