/* Models and plans, which Python holds in capsules. */
#ifndef FLITWISE_PYTHON_PLANNING_H
#define FLITWISE_PYTHON_PLANNING_H

#include "results.h"

extern PyMethodDef transformer_functions[];

/* Raises and returns NULL if `capsule` does not hold a transformer. */
model_transformer *transformer_of(PyObject *capsule);

/* The same for measured runs. */
model_runs *runs_of(PyObject *capsule);

/* A plan's capsule keeps its system and its model open. */
extern PyMethodDef plan_functions[];
extern PyMethodDef serve_functions[];

extern const field collective_fields[];

#endif
