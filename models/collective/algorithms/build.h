/* From an algorithm's row to its schedule. */
#ifndef MODELS_COLLECTIVE_BUILD_H
#define MODELS_COLLECTIVE_BUILD_H

#include "schedule.h"

/* The group has at least one level, and the algorithm is one that does the operation. */
refusal schedule_build(const collective *call, algorithm_id which, schedule *built);

#endif
