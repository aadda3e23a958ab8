#include "values.h"

#include "measure/timings/field_text.h"

#include <math.h>

/* Takes over `message`. */
static bool raise_error(model_status status, PyObject *message)
{
    static const char *const class_names[] = {
        [MODEL_ERROR_ARGUMENT] = "ArgumentError",       [MODEL_ERROR_NOT_FOUND] = "NotFoundError",
        [MODEL_ERROR_DESCRIPTION] = "DescriptionError", [MODEL_ERROR_PLACEMENT] = "PlacementError",
        [MODEL_ERROR_UNSUPPORTED] = "UnsupportedError", [MODEL_ERROR_LAYOUT] = "LayoutError",
    };
    PyObject *module = message ? PyImport_ImportModule("flitwise.errors") : NULL;
    PyObject *class = module ? PyObject_GetAttrString(module, class_names[status]) : NULL;
    if (class)
        PyErr_SetObject(class, message);
    Py_XDECREF(class);
    Py_XDECREF(module);
    Py_XDECREF(message);
    return false;
}

bool succeeded(model_status status, const model_error *error)
{
    if (status == MODEL_ERROR_MEMORY)
        return PyErr_NoMemory();
    return status == MODEL_OK || raise_error(status, text_value(error->message));
}

bool refuse(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PyObject *message = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    return raise_error(MODEL_ERROR_ARGUMENT, message);
}

static bool refuse_type(const char *what, const char *wanted, PyObject *value)
{
    PyObject *name = PyObject_GetAttrString((PyObject *)Py_TYPE(value), "__name__");
    if (name)
        PyErr_Format(PyExc_TypeError, "%s must be %s, not %S", what, wanted, name);
    Py_XDECREF(name);
    return false;
}

const char *text_of(PyObject *value, const char *what)
{
    Py_ssize_t length = 0;
    if (!PyUnicode_Check(value) && !refuse_type(what, "a str", value))
        return NULL;
    const char *text = PyUnicode_AsUTF8AndSize(value, &length);
    if (!text || strlen(text) == (size_t)length)
        return text;
    refuse("%s holds a NUL character", what);
    return NULL;
}

static bool read_double(const char *name, PyObject *value, double *number)
{
    if (!PyNumber_Check(value))
        return refuse_type(name, "a number", value);
    *number = PyFloat_AsDouble(value);
    return *number != -1 || !PyErr_Occurred();
}

/* Accepts a whole float, such as 1e9, as well as an int. Up to `limit`, a double is exact. */
static bool read_whole(const char *name, PyObject *value, double limit, int64_t *whole)
{
    double number = 0;
    int overflow = 0;
    if (PyLong_CheckExact(value))
        number = (double)PyLong_AsLongLongAndOverflow(value, &overflow);
    else if (!read_double(name, value, &number))
        return false;
    if (overflow || fabs(number) > limit)
        return refuse("%s is out of range", name);
    if (number != floor(number))
        return refuse("%s must be a whole number, not %S", name, value);
    *whole = (int64_t)number;
    return true;
}

static bool read_int(const char *name, PyObject *value, int *target)
{
    int64_t whole = 0;
    bool is_read = read_whole(name, value, INT_MAX, &whole);
    *target = (int)whole;
    return is_read;
}

static bool read_bool(const char *name, PyObject *value, bool *target)
{
    double number = 0;
    if (!PyNumber_Check(value))
        return refuse_type(name, "True or False", value);
    if (!read_double(name, value, &number))
        return false;
    *target = number != 0;
    return number == 0 || number == 1 || refuse("%s must be True or False", name);
}

static bool read_str_word(const input_field *spec, PyObject *value, int *target)
{
    const char *text = text_of(value, spec->name);
    if (!text)
        return false;
    /* An exact match is several times as fast as model_parse_word(), so it is tried first. */
    const char *word = NULL;
    for (*target = 0; (word = model_word(spec->vocabulary, *target)); ++*target)
        if (strcmp(word, text) == 0)
            return true;
    model_error error;
    return succeeded(model_parse_word(spec->vocabulary, text, target, &error), &error);
}

/* A toggle may be given as True or False, and a ZeRO stage as a number. */
static bool read_word(const input_field *spec, PyObject *value, int *target)
{
    if (spec->vocabulary != MODEL_WORDS_TOGGLE && spec->vocabulary != MODEL_WORDS_ZERO)
        return read_str_word(spec, value, target);
    PyObject *word = PyObject_Str(value);
    bool is_read = word && read_str_word(spec, word, target);
    Py_XDECREF(word);
    return is_read;
}

static bool read_slice(const char *name, PyObject *value, int *lengths)
{
    if (PyUnicode_Check(value) || !PySequence_Check(value))
        return refuse_type(name, "a tuple such as (4, 4, 8)", value);
    PyObject *items = PySequence_Tuple(value);
    if (!items)
        return false;
    bool is_read = PyTuple_Size(items) <= MODEL_MAX_AXES ||
                   refuse("%s has at most %d axes", name, MODEL_MAX_AXES);
    for (Py_ssize_t axis = 0; is_read && axis < PyTuple_Size(items); axis++)
        is_read = read_int(name, PyTuple_GetItem(items, axis), &lengths[axis]);
    Py_DECREF(items);
    return is_read;
}

/* Reads a text, such as "1GiB", "50ms" or "xz", as the field's flag would. */
static bool read_text(const input_field *spec, PyObject *value, void *record)
{
    const char *text = text_of(value, spec->name);
    model_error error;
    return text &&
           (field_parse(spec, text, record, &error) || refuse("%s: %s", spec->name, error.message));
}

bool argument_read(const input_field *spec, PyObject *value, void *record)
{
    void *target = (char *)record + spec->offset;
    switch (spec->kind) {
    case INPUT_COUNT:
    case INPUT_RANK:
        return read_int(spec->name, value, target);
    case INPUT_BYTES:
        return PyUnicode_Check(value) ? read_text(spec, value, record)
                                      : read_whole(spec->name, value, 0x1p53, target);
    case INPUT_MEMORY:
    case INPUT_RATIO:
    case INPUT_TIME:
        return PyUnicode_Check(value) ? read_text(spec, value, record)
                                      : read_double(spec->name, value, target);
    case INPUT_SWITCH:
        return read_bool(spec->name, value, target);
    case INPUT_WORD:
        return read_word(spec, value, target);
    case INPUT_SLICE:
        return read_slice(spec->name, value, target);
    case INPUT_AXES:
    case INPUT_TEXT:
        break;
    }
    return read_text(spec, value, record);
}

bool arguments_read(const input_field *table, PyObject *values, void *record)
{
    for (const input_field *spec = table; spec->name; spec++) {
        PyObject *value = PyDict_GetItemString(values, spec->name);
        if (value && value != Py_None && !argument_read(spec, value, record))
            return false;
    }
    return true;
}

model_override *overrides_read(PyObject *pairs)
{
    model_override *overrides = PyMem_Calloc((size_t)PyTuple_Size(pairs), sizeof *overrides);
    if (!overrides)
        return (model_override *)PyErr_NoMemory();
    for (Py_ssize_t i = 0; i < PyTuple_Size(pairs); i++)
        if (!PyArg_ParseTuple(PyTuple_GetItem(pairs, i), "ss", &overrides[i].name,
                              &overrides[i].text)) {
            PyMem_Free(overrides);
            return NULL;
        }
    return overrides;
}
