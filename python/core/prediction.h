/* flitwise.Prediction. It holds the C struct, and converts a field only when that is read. */
#ifndef FLITWISE_PYTHON_PREDICTION_H
#define FLITWISE_PYTHON_PREDICTION_H

#include "results.h"
#include "types.h"

/* The attribute of a prediction with that name. Raises AttributeError if there is none. */
const field *prediction_field(const char *name);
extern PyType_Spec prediction_spec;
extern PyTypeObject *prediction_type;

PyObject *prediction_new(const model_prediction *values, PyObject *tier_names);

/* Call before the type is first used. */
void prediction_type_add_attributes(void);

#endif
