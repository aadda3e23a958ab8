/* A search's ranked layouts, held in a capsule that keeps its system and its model open. */
#ifndef FLITWISE_PYTHON_PLAN_H
#define FLITWISE_PYTHON_PLAN_H

#include "errors.h"

extern PyMethodDef plan_functions[];

#endif
