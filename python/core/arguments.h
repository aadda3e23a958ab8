/* Reads Python's arguments into the fields of a query, a job or a layout. A function that fails has
 * raised an exception. */
#ifndef FLITWISE_PYTHON_ARGUMENTS_H
#define FLITWISE_PYTHON_ARGUMENTS_H

#include "errors.h"
#include "lib/fields.h"

/* A str's UTF-8, which must hold no NUL. `what` names it in an exception. */
const char *text_of(PyObject *value, const char *what);

/* The row of `table` with that name. Raises TypeError, with the nearest name, if there is none. */
const input_field *argument_named(const input_field *table, PyObject *name);

/* Sets the field in `record`, the struct that it belongs to. */
bool argument_read(const input_field *spec, PyObject *value, void *record);

/* Sets a field of `record` for each item of the dict `values`. None leaves its field alone. */
bool arguments_read(const input_field *table, PyObject *values, void *record);

#endif
