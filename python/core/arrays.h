/* Many predictions in one call. */
#ifndef FLITWISE_PYTHON_ARRAYS_H
#define FLITWISE_PYTHON_ARRAYS_H

#include "errors.h"

/* predict_columns(system or group, scalars, arrays, field, tier, out) fills `out`, of float64, with
 * one field of each row's prediction. A word or a tier is given as its number. */
PyObject *predict_columns(PyObject *module, PyObject *arguments);

#endif
