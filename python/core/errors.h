/* The library's failures as Python exceptions. Every function here returns NULL. */
#ifndef FLITWISE_PYTHON_ERRORS_H
#define FLITWISE_PYTHON_ERRORS_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>
#include <flitwise/model.h>
#include <stdlib.h>
#include <string.h>

/* Raises the class of flitwise.errors that stands for `status`. */
PyObject *raise_status(model_status status, const model_error *error);

/* Raises ArgumentError. `format` is as for PyErr_Format(). */
PyObject *raise_argument(const char *format, ...);

#endif
