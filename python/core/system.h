/* The C base class of flitwise.System. predict() is in C because a Python call frame would cost
 * more than the prediction. */
#ifndef FLITWISE_PYTHON_SYSTEM_H
#define FLITWISE_PYTHON_SYSTEM_H

#include "types.h"

typedef struct system_object {
    PyObject ob_base;
    model_system *system;
    PyObject *tier_names;
} system_object;

extern PyType_Spec system_spec;
extern PyTypeObject *system_type;

/* Raises the library's reason for refusing `query`. */
PyObject *raise_refusal(const system_object *self, const model_query *query);

/* The base of flitwise.Group: a prepared group, which keeps its system open. */
typedef struct group_object {
    PyObject ob_base;
    system_object *owner;
    model_group *group;
    model_query query;
} group_object;

extern PyType_Spec group_spec;
extern PyTypeObject *group_type;

#endif
