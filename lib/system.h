/* What is behind a model_system. */
#ifndef LIB_SYSTEM_H
#define LIB_SYSTEM_H

#include "database/draft.h"
#include "models/collective/correction.h"
#include "models/collective/group_cache.h"

typedef struct slot_list {
    size_t count;
    slot slots[SECTION_COUNT * MAX_SECTION_FIELDS];
} slot_list;

struct model_system {
    group_cache *cache; /* NULL in a derived system: a fit makes thousands, and asks each little */
    correction *correction; /* NULL unless it is calibrated; then it has no cache */
    cost_model model;
    draft state;
    slot_list parameters;
};

/* A system with an empty draft, which can be closed. NULL if memory ran out. */
model_system *blank_system(void);

/* The parameters of the sections from `first` up to `end`. */
void list_parameters(const draft *state, int first, int end, slot_list *list);

#endif
