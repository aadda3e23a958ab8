/* The commonest groups, resolved when a system opens: 2, 4, 8, ... ranks with every default.
 * It only saves time. A query gets the same answer whether or not it is on the shelf. */
#ifndef MODELS_SHELF_H
#define MODELS_SHELF_H

#include "forecast.h"
#include "models/fabric/fabric.h"

enum {
    SHELF_DOUBLINGS = 20,
    SHELF_CAPACITY = 1280
};

typedef struct shelved_group {
    int nodes;
    unsigned short first;
    unsigned short count; /* 0 if the group is not on the shelf */
} shelved_group;

typedef struct shelf {
    shelved_group groups[OP_COUNT][SHELF_DOUBLINGS + 1];
    forecast forecasts[SHELF_CAPACITY];
} shelf;

void shelf_build(shelf *built, const fabric *system);

static inline bool has_default_options(const model_query *query)
{
    unsigned options =
        (unsigned)(query->ranks_per_domain | query->source | query->destination | query->slice[0] |
                   query->slice[1] | query->slice[2] | query->max_channels |
                   query->copies_per_token | query->domains_per_token | query->twisted) |
        query->axes | query->algorithm | query->protocol | query->launch;
    return !options && (unsigned)(query->stride | query->siblings) <= 1 && query->skew == 0 &&
           (unsigned)query->datatype <= MODEL_DATATYPE_FP64;
}

/* NULL unless the query, which need not be valid, is on the shelf. */
static inline const shelved_group *shelf_find(const shelf *ready, const model_query *query)
{
    unsigned ranks = (unsigned)query->ranks;
    if (ranks - 1 >= 1U << SHELF_DOUBLINGS || (ranks & (ranks - 1)) ||
        (unsigned)query->op >= OP_COUNT || !has_default_options(query))
        return NULL;
    const shelved_group *found = &ready->groups[query->op][lowest_bit(ranks)];
    return found->count && (!query->nodes || query->nodes == found->nodes) ? found : NULL;
}

static inline void shelf_predict(const shelf *ready, const shelved_group *group, double bytes,
                                 model_prediction *prediction)
{
    const forecast *cheapest = &ready->forecasts[group->first];
    double best_s = INFINITY;
    for (const forecast *next = cheapest, *end = next + group->count; next < end; next++) {
        double time_s = curve_time_s(&next->cost, bytes);
        cheapest = time_s < best_s ? next : cheapest;
        best_s = min(time_s, best_s);
    }
    forecast_fill(cheapest, bytes, best_s, prediction);
}

#endif
