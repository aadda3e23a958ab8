/* The struct behind the public model_system handle. */
#ifndef LIB_SYSTEM_H
#define LIB_SYSTEM_H

#include "database/draft.h"
#include "models/collective/cost_model.h"

struct model_system {
    struct group_cache *cache;
    cost_model model;      /* the tiers and costs that predictions read */
    draft state;           /* the values as they were loaded, and where each came from */
    field_list parameters; /* those that model_system_parameter() lists */
};

/* A system with the draft of `base`, or with a blank one if that is NULL. Change the draft, and
 * then build it. Either way, model_system_close() frees it. NULL if memory ran out. */
model_system *system_start(const model_system *base);
bool system_build(model_system *fresh, const model_system *base, model_error *error);

/* Opens any kind of entry. All but a system are loaded into an otherwise blank one, which is never
 * built, so that only its draft and its list of parameters can be read. */
model_status open_part(model_part part, const char *name_or_path, model_system **system,
                       model_error *error);

#endif
