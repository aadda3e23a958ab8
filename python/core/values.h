/* Between Python's values and the members of the library's structs. A function that fails has
 * raised an exception, and returns NULL or false. */
#ifndef FLITWISE_PYTHON_VALUES_H
#define FLITWISE_PYTHON_VALUES_H

#define PY_SSIZE_T_CLEAN
#include <Python.h>

#include "lib/fields.h"

#include <stdlib.h>
#include <string.h>

/* ---- From Python: arguments.c ---- */

/* Unless `status` is MODEL_OK, raises the class of flitwise.errors that stands for it. */
bool succeeded(model_status status, const model_error *error);

/* Raises ArgumentError. `format` is as for PyErr_Format(). */
bool refuse(const char *format, ...);

/* A str's UTF-8, which must hold no NUL. `what` names it in an exception. */
const char *text_of(PyObject *value, const char *what);

/* Sets the field in `record`, the struct that it belongs to. */
bool argument_read(const input_field *spec, PyObject *value, void *record);

/* Sets each field of `table` for which the dict `values` has something other than None. */
bool arguments_read(const input_field *table, PyObject *values, void *record);

/* Reads a tuple of (name, text), which keeps the texts alive. Free the result with PyMem_Free(). */
model_override *overrides_read(PyObject *pairs);

/* ---- To Python: results.c ---- */

/* write_tables.py derives these names from the members' types. */
typedef enum field_kind {
    FIELD_INT,
    FIELD_INT64_T,
    FIELD_DOUBLE,
    FIELD_BOOL,
    FIELD_CHAR,              /* a pointer to a string */
    FIELD_CHARS,             /* an array of char */
    FIELD_WORD,              /* an enum */
    FIELD_UNSIGNED,          /* a bit for each axis: "xy" */
    FIELD_TIER,              /* a tier's index, given to Python as its name */
    FIELD_EACH_OF_AXES,      /* ints: (4, 4, 8) */
    FIELD_EACH_OF_TIERS,     /* doubles: {"nvlink": 1.5, ...} */
    FIELD_EACH_OF_DIMENSIONS /* doubles: {"tp": 1.5, ...} */
} field_kind;

typedef struct field {
    const char *name; /* NULL after a table's last row */
    size_t offset;
    field_kind kind;
    model_vocabulary vocabulary;
} field;

/* link_table for model_link, and so on. The build writes it. */
#include <record_tables.h>

/* A str, or None for NULL. What is not UTF-8 is replaced. */
PyObject *text_value(const char *text);

/* `tier_names` is a tuple, or NULL where no field needs it. */
PyObject *field_value(const field *spec, const void *record, PyObject *tier_names);
PyObject *fields_dict(const field *table, const void *record, PyObject *tier_names);

/* Appends `item` and releases it. If `item` is NULL or the append fails, `*list` becomes NULL. */
void list_take(PyObject **list, PyObject *item);

#endif
