/* What the extension's classes share. In the stable ABI they are made at run time, from slots. */
#ifndef FLITWISE_PYTHON_TYPES_H
#define FLITWISE_PYTHON_TYPES_H

#include "errors.h"

/* ISO C has no cast from a function to void *, which POSIX allows and a slot needs. */
#define AS_SLOT(function) (__extension__(void *)(function))

/* The end of a destructor. Each instance holds a reference to its class. */
static inline void free_instance(PyObject *object)
{
    PyTypeObject *class = Py_TYPE(object);
    (__extension__(freefunc) PyType_GetSlot(class, Py_tp_free))(object);
    Py_DECREF(class);
}

#endif
