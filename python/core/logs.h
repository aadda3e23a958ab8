/* Reading and checking benchmark logs. */
#ifndef FLITWISE_PYTHON_LOGS_H
#define FLITWISE_PYTHON_LOGS_H

#include "errors.h"

/* Also sets the notice handler of this module's own copy of measure/. -1 on failure. */
int logs_add_functions(PyObject *module);

#endif
