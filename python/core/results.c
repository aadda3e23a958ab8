#include "values.h"

void list_take(PyObject **list, PyObject *item)
{
    if (!item || (*list && PyList_Append(*list, item) < 0))
        Py_CLEAR(*list);
    Py_XDECREF(item);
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

/* A toggle becomes True or False, and a ZeRO stage a number. */
static PyObject *word_value(model_vocabulary vocabulary, int value)
{
    if (vocabulary == MODEL_WORDS_TOGGLE)
        return PyBool_FromLong(value == MODEL_TOGGLE_ON);
    if (vocabulary == MODEL_WORDS_ZERO)
        return PyLong_FromString(model_word(vocabulary, value), NULL, 10);
    return text_value(model_word(vocabulary, value));
}

/* Like list_take(), for a dict. */
static void dict_take(PyObject **dict, const char *key, PyObject *value)
{
    if (!value || !key || PyDict_SetItemString(*dict, key, value) < 0)
        Py_CLEAR(*dict);
    Py_XDECREF(value);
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
    const int *number = source;
    switch (spec->kind) {
    case FIELD_INT:
        return PyLong_FromLong(*number);
    case FIELD_INT64_T:
        return PyLong_FromLongLong(*(const int64_t *)source);
    case FIELD_DOUBLE:
        return PyFloat_FromDouble(*(const double *)source);
    case FIELD_BOOL:
        return PyBool_FromLong(*(const bool *)source);
    case FIELD_CHAR:
        return text_value(*(const char *const *)source);
    case FIELD_CHARS:
        return text_value(source);
    case FIELD_WORD:
        return word_value(spec->vocabulary, *number);
    case FIELD_UNSIGNED:
        return axes_value(*(const unsigned *)source);
    case FIELD_TIER:
        return Py_XNewRef(*number < 0 ? Py_None : PyTuple_GetItem(tier_names, *number));
    case FIELD_EACH_OF_AXES:
        return slice_value(number);
    case FIELD_EACH_OF_DIMENSIONS:
        return each_dimension_value(source);
    case FIELD_EACH_OF_TIERS:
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
