/* The structs of planning. */
#ifndef FLITWISE_PYTHON_PLAN_FIELDS_H
#define FLITWISE_PYTHON_PLAN_FIELDS_H

#include "results.h"

extern const field step_fields[];
extern const field collective_fields[];
extern const field upgrade_fields[];

#endif
