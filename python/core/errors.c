#include "errors.h"

static PyObject *raise_message(model_status status, PyObject *message)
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
    return NULL;
}

PyObject *raise_status(model_status status, const model_error *error)
{
    if (status == MODEL_ERROR_MEMORY)
        return PyErr_NoMemory();
    /* This replaces what is not UTF-8, as a path may be. */
    return raise_message(status, PyUnicode_FromFormat("%s", error->message));
}

PyObject *raise_argument(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PyObject *message = PyUnicode_FromFormatV(format, arguments);
    va_end(arguments);
    return raise_message(MODEL_ERROR_ARGUMENT, message);
}
