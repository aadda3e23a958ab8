/* The struct behind the public model_system handle. */
#ifndef LIB_SYSTEM_H
#define LIB_SYSTEM_H

#include "database/draft.h"
#include "models/collective/correction.h"
#include "models/collective/group_cache.h"

struct model_system {
    group_cache *cache; /* NULL in a derived system: a fit makes thousands, and asks each little */
    correction *correction; /* NULL unless it is calibrated; then it has no cache */
    timed_table *timed;
    cost_model model;      /* the tiers and costs that predictions read */
    draft state;           /* the values as they were loaded, and where each came from */
    field_list parameters; /* those that model_system_parameter() lists */
};

/* Allocates a system with nothing loaded, for model_system_close(). NULL if memory ran out. */
model_system *blank_system(void);

#endif
