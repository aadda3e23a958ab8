/* Resolving a collective whose ranks or traffic are given one by one. */
#ifndef LIB_MEMBERS_H
#define LIB_MEMBERS_H

#include "models/collective/collective.h"

/* `query` must outlive `call`; `members` may be NULL. */
model_status resolve_members(collective *call, const model_system *system, const model_query *query,
                             const model_members *members, model_error *error);

#endif
