/* The base of flitwise.Group: a prepared group, which keeps its system open. */
#ifndef FLITWISE_PYTHON_GROUP_H
#define FLITWISE_PYTHON_GROUP_H

#include "system.h"

typedef struct group_object {
    PyObject ob_base;
    system_object *owner;
    model_group *group;
    model_query query;
} group_object;

extern PyTypeObject group_type;

#endif
