/* A model's shape, held in a capsule. */
#ifndef FLITWISE_PYTHON_TRANSFORMER_H
#define FLITWISE_PYTHON_TRANSFORMER_H

#include "errors.h"

extern PyMethodDef transformer_functions[];

/* NULL if `capsule` holds none. */
model_transformer *transformer_of(PyObject *capsule);

#endif
