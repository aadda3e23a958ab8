#include "results.h"

void list_take(PyObject **list, PyObject *item)
{
    if (!item || (*list && PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
}

static void dict_take(PyObject **dict, const char *key, PyObject *value)
{
    if (!value || !key || PyDict_SetItemString(*dict, key, value) < 0)
        Py_CLEAR(*dict);
    Py_XDECREF(value);
}

PyObject *text_value(const char *text)
{
    return text ? PyUnicode_FromFormat("%s", text) : Py_NewRef(Py_None);
}

static PyObject *slice_value(const int *lengths)
{
    static const char *const formats[MODEL_MAX_AXES + 1] = {"()", "(i)", "(ii)", "(iii)"};
    int count = 0;
    while (count < MODEL_MAX_AXES && lengths[count])
        count++;
    return Py_BuildValue(formats[count], lengths[0], lengths[1], lengths[2]);
}

static PyObject *axes_value(unsigned axes)
{
    return PyUnicode_FromFormat("%s%s%s", axes & 1U ? "x" : "", axes & 2U ? "y" : "",
                                axes & 4U ? "z" : "");
}

static PyObject *tier_value(int index, PyObject *tier_names)
{
    return Py_XNewRef(index < 0 ? Py_None : PyTuple_GetItem(tier_names, index));
}

static PyObject *each_tier_value(const double *values, PyObject *tier_names)
{
    PyObject *dict = PyDict_New();
    for (int i = 0; dict && i < PyTuple_Size(tier_names) && i < MODEL_MAX_TIERS; i++)
        dict_take(&dict, PyUnicode_AsUTF8AndSize(PyTuple_GetItem(tier_names, i), NULL),
                  PyFloat_FromDouble(values[i]));
    return dict;
}

static PyObject *each_dimension_value(const double *values)
{
    PyObject *dict = PyDict_New();
    for (int i = 0; dict && model_word(MODEL_WORDS_DIMENSION, i); i++)
        dict_take(&dict, model_word(MODEL_WORDS_DIMENSION, i), PyFloat_FromDouble(values[i]));
    return dict;
}

PyObject *field_value(const field *spec, const void *record, PyObject *tier_names)
{
    const void *source = (const char *)record + spec->offset;
    switch (spec->kind) {
    case FIELD_INT:
        return PyLong_FromLong(*(const int *)source);
    case FIELD_INT64:
        return PyLong_FromLongLong(*(const int64_t *)source);
    case FIELD_DOUBLE:
        return PyFloat_FromDouble(*(const double *)source);
    case FIELD_BOOL:
        return PyBool_FromLong(*(const bool *)source);
    case FIELD_WORD:
        return text_value(model_word(spec->vocabulary, *(const int *)source));
    case FIELD_TEXT:
        return text_value(*(const char *const *)source);
    case FIELD_CHARS:
        return text_value(source);
    case FIELD_SLICE:
        return slice_value(source);
    case FIELD_AXES:
        return axes_value(*(const unsigned *)source);
    case FIELD_TIER:
        return tier_value(*(const int *)source, tier_names);
    case FIELD_EACH_DIMENSION:
        return each_dimension_value(source);
    case FIELD_EACH_TIER:
        break;
    }
    return each_tier_value(source, tier_names);
}

PyObject *fields_dict(const field *table, const void *record, PyObject *tier_names)
{
    PyObject *dict = PyDict_New();
    for (const field *spec = table; dict && spec->name; spec++)
        dict_take(&dict, spec->name, field_value(spec, record, tier_names));
    return dict;
}

static field_kind result_kind(input_kind kind)
{
    switch (kind) {
    case INPUT_COUNT:
    case INPUT_RANK:
        return FIELD_INT;
    case INPUT_BYTES:
        return FIELD_INT64;
    case INPUT_MEMORY:
    case INPUT_RATIO:
    case INPUT_TIME:
        return FIELD_DOUBLE;
    case INPUT_SWITCH:
        return FIELD_BOOL;
    case INPUT_WORD:
        return FIELD_WORD;
    case INPUT_SLICE:
        return FIELD_SLICE;
    case INPUT_AXES:
        return FIELD_AXES;
    case INPUT_TEXT:
        break;
    }
    return FIELD_TEXT;
}

PyObject *input_fields_dict(const input_field *table, const void *record)
{
    PyObject *dict = PyDict_New();
    for (const input_field *input = table; dict && input->name; input++) {
        field spec = {input->name, input->offset, result_kind(input->kind), input->vocabulary};
        dict_take(&dict, spec.name, field_value(&spec, record, NULL));
    }
    return dict;
}
