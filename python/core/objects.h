/* The extension's classes and functions. flitwise/_core.pyi gives their signatures. */
#ifndef FLITWISE_PYTHON_OBJECTS_H
#define FLITWISE_PYTHON_OBJECTS_H

#include "values.h"

/* In the stable ABI, classes are made at run time from slots. ISO C has no cast from a function to
 * void *, which POSIX allows and a slot needs. */
#define AS_SLOT(function)   (__extension__(void *)(function))
#define AS_METHOD(function) ((PyCFunction)(void (*)(void))(function))
#define CLASS_FLAGS         (Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION)

extern PyType_Spec system_spec, group_spec, prediction_spec;
extern PyTypeObject *system_type, *prediction_type;
extern PyMethodDef planning_functions[];

/* A flitwise.System or a flitwise.Group: what can be asked for predictions. */
typedef struct predictor {
    PyObject ob_base;
    model_system *system;
    PyObject *tier_names;
    model_query query;  /* a group's own; a system's has only defaults */
    model_group *group; /* NULL in a system, like `owner` */
    PyObject *owner;    /* the System that keeps `system` open */
} predictor;

void predictor_free(PyObject *object);

/* Raises the library's reason for refusing `query`. Returns NULL. */
PyObject *raise_refusal(const predictor *self, const model_query *query);

/* A method of both: one field of each row's prediction, as a bytearray of float64. A word or a tier
 * is given as its number. */
PyObject *predict_columns(PyObject *self, PyObject *arguments);

PyObject *prediction_new(const model_prediction *values, PyObject *tier_names);

/* Call before the class is made. */
void prediction_add_attributes(void);

/* Imports logs or, given overrides, checks them, without the GIL. Returns the JSON text of an
 * object with `result`, `warnings` and `errors`; it has failed if there are errors. */
PyObject *read_logs(PyObject *module, PyObject *arguments);

#endif
