/* The struct behind the public model_system handle. */
#ifndef LIB_SYSTEM_H
#define LIB_SYSTEM_H

#include "database/draft.h"
#include "models/collective/correction.h"

struct model_system {
    struct group_cache *cache;
    correction *correction; /* NULL unless it is calibrated */
    timed_table *timed[KERNEL_COUNT];
    cost_model model;      /* the tiers and costs that predictions read */
    draft state;           /* the values as they were loaded, and where each came from */
    field_list parameters; /* those that model_system_parameter() lists */
};

/* Allocates a system with nothing loaded, for model_system_close(). NULL if memory ran out. */
model_system *blank_system(void);

/* A copy of a system's draft, to change and then pass to build_or_free(). NULL if memory ran out.
 */
model_system *unbuilt_copy(const model_system *base);

/* Checks and builds a system after loading it gave `status`. Hands it to the caller through
 * `system`, or frees it on any error. `base` is the system that it was derived from, or NULL. */
model_status build_or_free(model_system *fresh, model_status status, const model_system *base,
                           model_system **system, model_error *error);

#endif
